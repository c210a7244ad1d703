#pragma once

#include <ikbench/result.h>

#include <cstdint>
#include <optional>

#include "harness/platform/device/monitor.h"
#include "harness/workloads/device_copy/copier.h"
#include "harness/workloads/support/device_health.h"

namespace ikbench::device_copy {

/// How long a watch goes on once it has seen a replay.
inline constexpr Seconds kLongestWatch{60};

/// The errors on a device's links, from this object's making until its report.
class LinkWatch {
 public:
  explicit LinkWatch(devices::Health& health);

  /// Keeps the copies going for `least`, since samples are over too soon to show a rate of errors.
  /// If packets are resent on `link`, the device's own, it goes on until the rate is known.
  void watch(Copier& copier, Seconds least, std::optional<platform::PcieLink> link);
  /// Adds the metrics of errors, and a finding for each that is not zero.
  void report(Result& result) const;

 private:
  struct Counters {
    platform::Known<std::uint64_t> replays;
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

  devices::Health& health_;
  Counters at_start_;
  std::optional<Window> window_;
};

}  // namespace ikbench::device_copy
