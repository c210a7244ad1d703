#include "harness/workloads/device_copy/link_watch.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "harness/base/quantity.h"
#include "harness/base/text.h"
#include "harness/workloads/device_copy/metrics.h"

namespace ikbench::device_copy {
namespace {

using devices::Counter;
using devices::increase;
using devices::reading_of;
using platform::if_known;

/// The copies between two readings of the counters.
constexpr Seconds kStep{1};
constexpr std::int64_t kMostRoundsInStep = 100'000;

/// How many replays DCGM's health monitor allows a link in a minute: 31 at Gen5 x16.
double replays_allowed_in_a_minute(platform::PcieLink link) {
  return std::ceil(0.06 * link.gigatransfers() * link.width);
}

}  // namespace

LinkWatch::LinkWatch(devices::Health& health) : health_(health), at_start_(read_counters()) {}

LinkWatch::Counters LinkWatch::read_counters() const {
  Counters counters{health_.monitor().replays()};
  const platform::Known<platform::FabricCounters> fabric = health_.monitor().fabric_counters();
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

void LinkWatch::watch(Copier& copier, Seconds least, std::optional<platform::PcieLink> link) {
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
    health_.look();
    const double fitting = std::min(kStep, time_left()) / step * static_cast<double>(rounds);
    rounds =
        static_cast<std::int64_t>(std::clamp(std::ceil(fitting), 1.0, double{kMostRoundsInStep}));
  }
}

void LinkWatch::report(Result& result) const {
  const Counters now = read_counters();
  const auto count = [&](Counter Counters::* counter, std::string_view noun) {
    return reading_of(increase(at_start_.*counter, now.*counter), 1, noun, "during the case",
                      result);
  };
  result.metrics[metric::replays] = count(&Counters::replays, "PCIe replay");
  result.metrics[metric::fabric_errors] = count(&Counters::fabric_errors, "NVLink or xGMI error");
  report_rates(result);
}

void LinkWatch::report_rates(Result& result) const {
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
