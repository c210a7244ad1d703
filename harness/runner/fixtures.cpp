#include "harness/runner/fixtures.h"

#include "harness/runner/messages.h"

namespace ikbench::runner {
namespace {

constexpr Seconds kFarewell{30};

}  // namespace

void drop_fixture(Worker& keeper) {
  try {
    if (keeper.is_alive()) keeper.call(request_for(Step::DropFixture), Deadline(kFarewell));
  } catch (const CaseEnded&) {
    return;  // Its guardian kills what is left.
  }
}

void Fixtures::keep_only(const std::set<std::string>& keys) {
  std::erase_if(held_, [&](const auto& each) {
    const auto& [key, fixture] = each;
    if (keys.contains(key)) return false;
    drop_fixture(*fixture.keeper);
    return true;
  });
}

FixtureView Fixtures::view_for(const Workload& workload, const CaseContext& context,
                               Seconds timeout) {
  const std::optional<std::string> key = workload.fixture_key(context.parameters);
  if (!key) return {};
  auto found = held_.find(*key);
  if (found == held_.end() || (!found->second.failure && !found->second.keeper->is_alive())) {
    found = held_.insert_or_assign(*key, Held{std::make_unique<Worker>(on_wait_)}).first;
    try {
      found->second.made = found->second.keeper->call(
          request_for(Step::MakeFixture, workload, context), Deadline(timeout));
    } catch (const CaseEnded& ended) {
      found->second.failure = ended;
    }
  }
  const Held& fixture = found->second;
  if (fixture.failure) throw CaseEnded(*fixture.failure);
  FixtureView view{.facts = lookup(fixture.made.body, "facts")};
  for (const Descriptor& each : fixture.made.descriptors) view.descriptors.push_back(each.get());
  return view;
}

void Fixtures::drain_output() {
  for (auto& [key, fixture] : held_) fixture.keeper->drain_output();
}

}  // namespace ikbench::runner
