#include "harness/workloads/support/device_health.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/lists.h"
#include "harness/base/quantity.h"
#include "harness/base/text.h"
#include "harness/platform/device/census.h"

namespace ikbench::devices {
namespace {

using platform::Blame;

Reading count_lost_gpus(Result& result) {
  const auto losses = platform::lost_gpus();
  if (const auto* missing = std::get_if<Missing>(&losses)) return *missing;
  for (const std::string& loss : std::get<1>(losses)) add_once(result.findings, loss);
  return Exact{static_cast<double>(std::get<1>(losses).size())};
}

}  // namespace

std::vector<MetricSpec> with_health(std::vector<MetricSpec> own) {
  append(own, {metric::throttled, metric::ecc_errors, metric::lost_gpus, metric::xids,
               metric::other_xids});
  return own;
}

std::optional<std::set<int>> numbers_in(const Json& given, int least, int most) {
  std::set<int> numbers;
  const std::string text = given.is_array() ? join(as_texts(given), " ") : as_text(given);
  for (const std::string& word : split(replace_all(text, ",", " "), ' ')) {
    if (word.empty()) continue;
    const auto number = parse_number<int>(word);
    if (!number || *number < least || *number > most) return std::nullopt;
    numbers.insert(*number);
  }
  return numbers;
}

std::optional<std::set<int>> hardware_xids_in(const Parameters& parameters) {
  const Json& given = parameters[param::hardware_xids];
  return given.is_null() ? platform::usual_hardware_xids() : numbers_in(given, 1, 999);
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

Reading reading_of(const Counter& count, double divisor, std::string_view noun,
                   std::string_view when, Result& result) {
  if (const auto* missing = std::get_if<Missing>(&count)) return *missing;
  const std::uint64_t counted = std::get<std::uint64_t>(count);
  if (counted > 0)
    result.findings.push_back(
        fmt::format("the device counted {} {}", count_of(counted, noun), when));
  return Exact{static_cast<double>(counted) / divisor};
}

Health::Health(const platform::DeviceFacts& device, const Parameters& parameters)
    : device_(device), monitor_(device), listener_(device, hardware_xids_in(parameters).value()) {}

void Health::start_measuring() {
  listen();
  start_ = Clock::now();
  ecc_errors_at_start_ = monitor_.ecc_errors();
  look();
}

void Health::look() {
  listen();
  if (!start_) return;
  const auto seen = monitor_.slowdowns();
  if (const auto* causes = std::get_if<std::vector<std::string>>(&seen)) {
    slowdowns_.insert(causes->begin(), causes->end());
  } else {
    failed_look_ = std::get<Missing>(seen);
  }
}

void Health::listen() {
  for (const platform::DriverEvent& event : listener_.take()) {
    Heard* same = find_in(heard_, event.what, [](const Heard& each) { return each.event.what; });
    if (same == nullptr) {
      same = &heard_.emplace_back(Heard{event, "during the warm-up"});
      if (start_)
        same->when =
            "after " + format_quantity(Seconds(Clock::now() - *start_).count(), unit::kSeconds);
    }
    ++same->times;
  }
}

bool Health::has_heard_a_fault() {
  listen();
  return std::ranges::any_of(heard_,
                             [](const Heard& each) { return each.event.blame == Blame::Hardware; });
}

std::string Health::Heard::describe() const {
  return fmt::format("the driver announced {} {}{}, {}", event.what, when,
                     times > 1 ? fmt::format(" and {} since", count_of(times - 1, "time")) : "",
                     event.blame == Blame::Hardware ? "which is the hardware's fault"
                     : event.blame == Blame::Software
                         ? "which is a program's fault"
                         : "which does not count against the hardware");
}

std::string Health::explain(const std::string& failure) {
  listen();
  const std::string device = fmt::format("device {}", device_.index);
  std::string text = contains(failure, device) ? failure : device + ": " + failure;
  for (const Heard& each : heard_) text += "; " + each.describe();
  return text;
}

void Health::report(Result& result) {
  listen();
  if (!slowdowns_.empty()) {
    const std::string causes = join({slowdowns_.begin(), slowdowns_.end()}, ", ");
    result.metrics[metric::throttled] = Exact{1, causes};
    result.findings.push_back("the device was throttled: " + causes);
  } else if (failed_look_) {
    result.metrics[metric::throttled] = *failed_look_;
  } else {
    result.metrics[metric::throttled] = Exact{0};
  }
  result.metrics[metric::ecc_errors] =
      reading_of(increase(ecc_errors_at_start_, monitor_.ecc_errors()), 1, "ECC error",
                 "during the case", result);
  if (monitor_.is_ecc_off()) {
    const char* note =
        "ECC is off, so errors in the device's memory are neither mended nor counted";
    result.metrics[metric::ecc_errors] = Missing{note};
    result.limitations.emplace_back(note);
  }
  result.metrics[metric::lost_gpus] = count_lost_gpus(result);
  report_events(result);
}

void Health::report_events(Result& result) const {
  double hardware = 0;
  double other = 0;
  std::vector<std::string> faults;
  for (const Heard& each : heard_) {
    const bool is_fault = each.event.blame == Blame::Hardware;
    (is_fault ? hardware : other) += static_cast<double>(each.times);
    result.findings.push_back(each.describe());
    if (is_fault) faults.push_back(each.describe());
  }
  const auto reading = [&](double count) {
    return count == 0 && listener_.deafness() ? Reading(Missing{*listener_.deafness()})
                                              : Exact{count};
  };
  result.metrics[metric::xids] = reading(hardware);
  result.metrics[metric::other_xids] = reading(other);
  if (faults.empty()) return;
  result.checks.push_back(
      {"the driver announces no fault", Verdict::Fail,
       fmt::format("device {}: {}{}", device_.index, join(faults, "; "), device_.whereabouts())});
}

}  // namespace ikbench::devices
