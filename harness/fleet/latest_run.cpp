#include "harness/fleet/latest_run.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/lists.h"
#include "harness/evidence/dates.h"

namespace ikbench::fleet {
namespace {

using evidence::Manifest;

bool went_wrong(const Manifest& run) {
  return run.status == "FAIL" || run.status == "ERROR";
}

bool may_be_stored_after(const Manifest& run, const Manifest& other) {
  return !run.stored || !other.stored || *run.stored > *other.stored;
}

/// Of the runs dated in the future, the last that may have been stored after `dated`.
const Manifest* last_in_future(const std::vector<Manifest>& runs, const Manifest* dated) {
  const auto last = std::ranges::find_if(runs, [&](const Manifest& run) {
    return run.is_in_future && (dated == nullptr || may_be_stored_after(run, *dated));
  });
  return last == runs.end() ? nullptr : &*last;
}

/// A failure that was stored after `dated` in spite of its earlier date. In a store that has been
/// copied the files' times tell nothing, and `dated` is then not confirmed.
const Manifest* backdated_failure(const std::vector<Manifest>& runs, const Manifest& dated) {
  if (!dated.is_confirmed || went_wrong(dated)) return nullptr;
  const Manifest* last = &dated;
  for (const Manifest& run : runs) {
    if (!run.is_in_future && run.stored > last->stored) last = &run;
  }
  return went_wrong(*last) ? last : nullptr;
}

}  // namespace

std::string describe_future_date(const Manifest& run) {
  return fmt::format("the run {} is dated {} UTC, which is in the future",
                     evidence::short_id(run.id), evidence::brief_time(run.stated));
}

LatestRun choose_latest(const std::vector<Manifest>& runs) {
  const Manifest* dated = find_in(runs, false, &Manifest::is_in_future);
  LatestRun latest{dated};
  if (const Manifest* future = last_in_future(runs, dated)) {
    const std::string fault = describe_future_date(*future);
    if (went_wrong(*future) && (future->stored || dated == nullptr))
      return {.run = future, .note = fault + "; check the clocks"};
    if (dated == nullptr) return {.absence = fault + "; check the clocks, and run it again"};
    if (went_wrong(*future) && !went_wrong(*dated)) {
      return {.absence = fmt::format("{}, and ended in {}; check the clocks, then remove that run",
                                     fault, future->status)};
    }
    latest.note = fault + ", so it is left out; check the clocks";
  }
  if (const Manifest* failure = backdated_failure(runs, *dated)) {
    return {.absence = fmt::format(
                "the run {} was stored last and ended in {}, but its figures are dated {} UTC, "
                "before another's; check the node's clock, and run it again",
                evidence::short_id(failure->id), failure->status,
                evidence::brief_time(failure->measured))};
  }
  return latest;
}

}  // namespace ikbench::fleet
