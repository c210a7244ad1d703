#pragma once

// What every case on a device watches for, whatever it measures.

#include <ikbench/interface.h>

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/platform/device/driver_events.h"
#include "harness/platform/device/monitor.h"

namespace ikbench::devices {

namespace param {
inline const Parameter<Json> hardware_xids{
    {.name = "hardware_xids",
     .help = "The Xids that count as the hardware's fault, as a list. Left out, they are 48, 64, "
             "74, 79, 95, 119, 120 and 140, for which NVIDIA's DCGM fails a GPU.",
     .empty_is_absent = true,
     .role = Role::Incidental,
     .may_be_list = true,
     .yields_to_axis = true}};
}  // namespace param

namespace metric {
inline const MetricSpec throttled{
    "throttled", unit::kCount, Better::Lower, MetricKind::Exact,
    "1 if heat, a power brake or a hardware slowdown held the clocks down after any "
    "sample, else 0. Idling and power caps do not count."};
inline const MetricSpec ecc_errors{
    "ecc_errors", unit::kCount, Better::Lower, MetricKind::Exact,
    "Errors in the device's memory during the case, corrected or not."};
inline const MetricSpec lost_gpus{
    "lost_gpus", unit::kCount, Better::Lower, MetricKind::Exact,
    "The machine's GPUs, measured or not, that have left the bus or need a reset."};
inline const MetricSpec xids{
    "xids", unit::kCount, Better::Lower, MetricKind::Exact,
    "Faults of the hardware that the driver announced during the case: NVIDIA's Xids, or "
    "amdgpu's messages of the same kind. Any one fails the run."};
inline const MetricSpec other_xids{
    "other_xids", unit::kCount, Better::Lower, MetricKind::Exact,
    "Its other announcements, which a program may have caused, this one or another."};
}  // namespace metric

/// A workload's own metrics, and then those above.
std::vector<MetricSpec> with_health(std::vector<MetricSpec> own);

/// Of a list, or a text with commas or spaces. Nothing if one is no whole number in that range.
std::optional<std::set<int>> numbers_in(const Json& given, int least, int most);
/// Nothing if `hardware_xids` holds something other than Xids.
std::optional<std::set<int>> hardware_xids_in(const Parameters& parameters);

using Counter = platform::Known<std::uint64_t>;

Counter increase(const Counter& before, const Counter& after);
/// `count` over `divisor`, with a finding if it is not zero.
Reading reading_of(const Counter& count, double divisor, std::string_view noun,
                   std::string_view when, Result& result);

class Health {
 public:
  /// It listens to the driver from now on.
  Health(const platform::DeviceFacts& device, const Parameters& parameters);

  /// Errors of the memory and throttling count from here.
  void start_measuring();
  /// Notes any throttling, which has no counter and can only be caught in the act.
  void look();
  /// Notes only what the driver has announced, and so never reaches the device.
  void listen();
  bool has_heard_a_fault();
  /// Adds the metrics of health, and a finding for each that is not zero.
  void report(Result& result);

  /// Runs `step`. If that fails, the error names the device and what its driver has announced.
  template <typename Step>
  auto explaining(const Step& step) {
    try {
      return step();
    } catch (const Skip& skip) {
      if (!has_heard_a_fault()) throw;
      throw std::runtime_error(explain(skip.what()));
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(explain(error.what()));
    }
  }
  std::string explain(const std::string& failure);

  const platform::Monitor& monitor() const { return monitor_; }

 private:
  struct Heard {
    platform::DriverEvent event;
    std::string when;
    std::uint64_t times = 0;

    std::string describe() const;
  };

  void report_events(Result& result) const;

  const platform::DeviceFacts& device_;
  platform::Monitor monitor_;
  platform::EventListener listener_;
  std::optional<Clock::time_point> start_;
  Counter ecc_errors_at_start_;
  std::vector<Heard> heard_;
  std::set<std::string> slowdowns_;
  std::optional<Missing> failed_look_;
};

}  // namespace ikbench::devices
