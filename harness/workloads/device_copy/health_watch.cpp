#include "harness/workloads/device_copy/health_watch.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "harness/base/quantity.h"
#include "harness/base/text.h"
#include "harness/platform/device/census.h"
#include "harness/workloads/device_copy/metrics.h"

namespace ikbench::device_copy {
namespace {

using platform::if_known;
using Counter = platform::Known<std::uint64_t>;

/// The copies between two readings of the counters.
constexpr Seconds kStep{1};
constexpr std::int64_t kMostRoundsInStep = 100'000;

/// How many replays DCGM's health monitor allows a link in a minute: 31 at Gen5 x16.
double replays_allowed_in_a_minute(platform::PcieLink link) {
  return std::ceil(0.06 * link.gigatransfers() * link.width);
}

Counter increase(const Counter& before, const Counter& after) {
  for (const Counter* counter : {&before, &after}) {
    if (const auto* missing = std::get_if<Missing>(counter)) return *missing;
  }
  const std::uint64_t first = std::get<std::uint64_t>(before);
  const std::uint64_t last = std::get<std::uint64_t>(after);
  if (last < first) return Missing{"the device's counter was reset during the case"};
  return last - first;
}

/// `count` over `divisor`, with a finding if it is not zero.
Reading reading_of(const Counter& count, double divisor, std::string_view noun,
                   std::string_view when, Result& result) {
  if (const auto* missing = std::get_if<Missing>(&count)) return *missing;
  const std::uint64_t counted = std::get<std::uint64_t>(count);
  if (counted > 0)
    result.findings.push_back(
        fmt::format("the device counted {} {}", count_of(counted, noun), when));
  return Exact{static_cast<double>(counted) / divisor};
}

Reading count_lost_gpus(Result& result) {
  const auto losses = platform::lost_gpus();
  if (const auto* missing = std::get_if<Missing>(&losses)) return *missing;
  for (const std::string& loss : std::get<1>(losses)) add_once(result.findings, loss);
  return Exact{static_cast<double>(std::get<1>(losses).size())};
}

}  // namespace

HealthWatch::HealthWatch(const platform::DeviceFacts& device)
    : monitor_(device), at_start_(read_counters()) {
  look();
}

HealthWatch::Counters HealthWatch::read_counters() const {
  Counters counters{monitor_.replays(), monitor_.ecc_errors()};
  const platform::Known<platform::FabricCounters> fabric = monitor_.fabric_counters();
  if (const auto* missing = std::get_if<Missing>(&fabric)) {
    counters.fabric_errors = counters.fabric_crc_errors = *missing;
    return counters;
  }
  const auto& [errors, crc_errors] = std::get<platform::FabricCounters>(fabric);
  counters.fabric_errors = errors;
  counters.fabric_crc_errors =
      crc_errors ? Counter(*crc_errors) : Missing{"this device does not count CRC errors"};
  return counters;
}

void HealthWatch::watch(Copier& copier, Seconds least, std::optional<platform::PcieLink> link) {
  const Counters before = read_counters();
  Window& window = window_.emplace(Window{.before = before, .after = before, .link = link});
  const bool counts_replays = link && if_known(before.replays);
  if (!counts_replays && !(copier.peer() != nullptr && if_known(before.fabric_errors))) return;

  const auto time_left = [&] {
    const auto replays = static_cast<double>(
        if_known(increase(window.before.replays, window.after.replays)).value_or(0));
    const bool is_open = link && replays > 0 && replays <= replays_allowed_in_a_minute(*link);
    return (is_open ? std::max(least, kLongestWatch) : least) - window.length;
  };
  const auto start = Clock::now();
  Seconds copying{0};
  for (std::int64_t rounds = 1; time_left() > Seconds(0);) {
    const Seconds step = copier.time_rounds(rounds);
    copying += step;
    // By whichever clock shows more, so that a device's slow one cannot keep this going.
    window.length = std::max(copying, Seconds(Clock::now() - start));
    window.after = read_counters();
    look();
    const double fitting = std::min(kStep, time_left()) / step * static_cast<double>(rounds);
    rounds =
        static_cast<std::int64_t>(std::clamp(std::ceil(fitting), 1.0, double{kMostRoundsInStep}));
  }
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
    result.metrics[metric::throttled] = Exact{1, causes};
    result.findings.push_back("the device was throttled: " + causes);
  } else if (failed_look_) {
    result.metrics[metric::throttled] = *failed_look_;
  } else {
    result.metrics[metric::throttled] = Exact{0};
  }
  const Counters now = read_counters();
  const auto count = [&](Counter Counters::* counter, std::string_view noun) {
    return reading_of(increase(at_start_.*counter, now.*counter), 1, noun, "during the case",
                      result);
  };
  result.metrics[metric::replays] = count(&Counters::replays, "PCIe replay");
  result.metrics[metric::ecc_errors] = count(&Counters::ecc_errors, "ECC error");
  result.metrics[metric::fabric_errors] = count(&Counters::fabric_errors, "NVLink or xGMI error");
  if (monitor_.is_ecc_off()) {
    const char* note =
        "ECC is off, so errors in the device's memory are neither mended nor counted";
    result.metrics[metric::ecc_errors] = Missing{note};
    result.limitations.emplace_back(note);
  }
  report_rates(result);
  result.metrics[metric::lost_gpus] = count_lost_gpus(result);
}

void HealthWatch::report_rates(Result& result) const {
  for (const MetricSpec& spec :
       {metric::watched, metric::replay_rate, metric::replay_limit, metric::fabric_crc_rate}) {
    result.metrics[spec] =
        Missing{window_ ? "the device has no counter for the link that was used"
                        : "the samples are too short to show a rate: set `watch`"};
  }
  if (!window_ || window_->length == Seconds(0)) return;
  const double seconds = window_->length.count();
  const auto rate = [&](Counter Counters::* counter, std::string_view noun) {
    return reading_of(increase(window_->before.*counter, window_->after.*counter), seconds, noun,
                      "in " + format_quantity(seconds, unit::kSeconds) + " of copies", result);
  };
  result.metrics[metric::watched] = Exact{seconds};
  result.metrics[metric::fabric_crc_rate] = rate(&Counters::fabric_crc_errors, "CRC error");
  if (!window_->link) return;
  const double allowed = replays_allowed_in_a_minute(*window_->link);
  result.metrics[metric::replay_rate] = rate(&Counters::replays, "PCIe replay");
  result.metrics[metric::replay_limit] =
      Exact{allowed / kLongestWatch.count(), fmt::format("{} a minute", allowed)};
}

}  // namespace ikbench::device_copy
