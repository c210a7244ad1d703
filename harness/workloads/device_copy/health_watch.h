#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "harness/core/result.h"
#include "harness/platform/device/monitor.h"

namespace ikbench::device_copy {

/// What happens to a device's health from this object's making until its report.
class HealthWatch {
 public:
  explicit HealthWatch(const platform::DeviceFacts& device);

  /// Notes any throttling, which has no counter and can only be caught in the act.
  void look();
  /// Adds `throttled`, `replays` and `ecc_errors`, and a finding for each that is not zero.
  void report(Result& result) const;

 private:
  platform::Monitor monitor_;
  platform::Known<std::uint64_t> replays_before_;
  platform::Known<std::uint64_t> ecc_errors_before_;
  std::set<std::string> slowdowns_;
  std::optional<Missing> failed_look_;
};

}  // namespace ikbench::device_copy
