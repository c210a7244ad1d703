#include "harness/evidence/index.h"

#include "harness/evidence/store.h"
#include "tests/evidence/sandbox.h"

namespace ikbench::evidence {
namespace {

using namespace std::chrono_literals;
using ListingRuns = Sandbox;

TEST_F(ListingRuns, ARunDatedAfterNowIsNotTheLatest) {
  Store store(scratch / "runs", {}, Redactor());
  const auto add = [&](Timestamp ended) {
    const Store::Sealed sealed = store.seal({.kind = "manifest",
                                             .claim_class = "derived",
                                             .started = ended,
                                             .ended = ended,
                                             .data = Json{{"role", "run"}}});
    store.write(sealed);
    return sealed.id();
  };
  const Timestamp now = std::chrono::system_clock::now();
  const std::string later = add(now);
  const std::string earlier = add(now - 2h);
  const Archive archive(store.folder());
  EXPECT_EQ(list_runs(archive, now).front().id, later);
  // As when the clock, which also dated the file, has been set back.
  EXPECT_EQ(list_runs(archive, now - 1h).front().id, earlier);
}

}  // namespace
}  // namespace ikbench::evidence
