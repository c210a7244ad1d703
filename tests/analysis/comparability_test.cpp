#include "harness/analysis/comparability.h"

#include <gtest/gtest.h>

namespace ikbench::analysis {
namespace {

std::uint64_t with_axis(const std::string& name, const std::string& value) {
  Plan plan;
  plan.benchmarks.emplace_back();
  return fingerprint(plan, {.axes = {{name, value}}}, {});
}

TEST(Fingerprint, MatchesAnOlderRecordThatHeldACredential) {
  EXPECT_EQ(with_axis("api_key", "made-up-Zq7Zq7"), with_axis("api_key", "[redacted]"));
  EXPECT_EQ(with_axis("from", "http://127.0.0.1/a?sig=madeupZq7Zq7"),
            with_axis("from", "http://127.0.0.1/a?sig=[redacted]"));
  EXPECT_NE(with_axis("cache_key", "sequential"), with_axis("cache_key", "scattered"));
}

}  // namespace
}  // namespace ikbench::analysis
