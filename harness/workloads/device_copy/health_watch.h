#pragma once

#include <ikbench/result.h>

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "harness/platform/device/monitor.h"
#include "harness/workloads/device_copy/copier.h"

namespace ikbench::device_copy {

/// How long a watch goes on once it has seen a replay.
inline constexpr Seconds kLongestWatch{60};

/// What happens to a device's health from this object's making until its report.
class HealthWatch {
 public:
  explicit HealthWatch(const platform::DeviceFacts& device);

  /// Notes any throttling, which has no counter and can only be caught in the act.
  void look();
  /// Keeps the copies going for `least`, since samples are over too soon to show a rate of errors.
  /// If packets are resent on `link`, the device's own, it goes on until the rate is known.
  void watch(Copier& copier, Seconds least, std::optional<platform::PcieLink> link);
  /// Adds the metrics of health, and a finding for each that is not zero.
  void report(Result& result) const;

 private:
  struct Counters {
    platform::Known<std::uint64_t> replays;
    platform::Known<std::uint64_t> ecc_errors;
    platform::Known<std::uint64_t> fabric_errors;
    platform::Known<std::uint64_t> fabric_crc_errors;
  };
  /// A stretch of unbroken copies.
  struct Window {
    Seconds length{0};
    Counters before;
    Counters after;
    std::optional<platform::PcieLink> link;
  };

  Counters read_counters() const;
  void report_rates(Result& result) const;

  platform::Monitor monitor_;
  Counters at_start_;
  std::optional<Window> window_;
  std::set<std::string> slowdowns_;
  std::optional<Missing> failed_look_;
};

}  // namespace ikbench::device_copy
