#include "harness/workloads/device_copy/health_watch.h"

#include <vector>

#include "harness/core/text.h"

namespace ikbench::device_copy {
namespace {

using Counter = platform::Known<std::uint64_t>;

Reading increase(const Counter& before, const Counter& after, std::string_view noun,
                 std::vector<std::string>& findings) {
  for (const Counter* counter : {&before, &after}) {
    if (const auto* missing = std::get_if<Missing>(counter)) return *missing;
  }
  const std::uint64_t first = std::get<std::uint64_t>(before);
  const std::uint64_t last = std::get<std::uint64_t>(after);
  if (last < first) return Missing{"the device's counter was reset during the case"};
  if (last > first) {
    findings.push_back("the device counted " + count_of(last - first, noun) + " during the case");
  }
  return Exact{static_cast<double>(last - first)};
}

}  // namespace

HealthWatch::HealthWatch(const platform::DeviceFacts& device)
    : monitor_(device),
      replays_before_(monitor_.replays()),
      ecc_errors_before_(monitor_.ecc_errors()) {
  look();
}

void HealthWatch::look() {
  const auto seen = monitor_.slowdowns();
  if (const auto* causes = std::get_if<std::vector<std::string>>(&seen)) {
    slowdowns_.insert(causes->begin(), causes->end());
  } else {
    failed_look_ = std::get<Missing>(seen);
  }
}

void HealthWatch::report(Result& result) const {
  if (!slowdowns_.empty()) {
    const std::string causes = join({slowdowns_.begin(), slowdowns_.end()}, ", ");
    result.metrics["throttled"] = Exact{1, causes};
    result.findings.push_back("the device was throttled: " + causes);
  } else if (failed_look_) {
    result.metrics["throttled"] = *failed_look_;
  } else {
    result.metrics["throttled"] = Exact{0};
  }
  result.metrics["replays"] =
      increase(replays_before_, monitor_.replays(), "PCIe replay", result.findings);
  result.metrics["ecc_errors"] =
      increase(ecc_errors_before_, monitor_.ecc_errors(), "ECC error", result.findings);
}

}  // namespace ikbench::device_copy
