#include "harness/workloads/burn/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

#include "harness/base/json.h"
#include "harness/base/lists.h"
#include "harness/base/quantity.h"
#include "harness/base/text.h"
#include "harness/platform/device/census.h"
#include "harness/workloads/burn/metrics.h"
#include "harness/workloads/support/device_health.h"
#include "harness/workloads/support/multiplier.h"

namespace ikbench::burn {
namespace {

/// A healthy GPU loses about this much as it warms, and may be twice as far behind the best.
constexpr double kWorthTelling = 0.05;
constexpr std::size_t kLinesInAPlot = 8;

std::string name_of(const DeviceLog& log) {
  return fmt::format("device {}", log.device->index);
}

std::string spell(Seconds time) {
  return format_quantity(time.count(), unit::kSeconds);
}

Reading exact_or(std::optional<double> value, const char* absence) {
  return value ? Reading(Exact{*value}) : Missing{absence};
}

/// To a hundredth of a percent, so that the rounding of equal rates is no change.
double shortfall(double rate, double usual) {
  return std::max(0.0, std::round(1e4 * (1 - rate / usual)) / 1e4);
}

Reading droop_of(const DeviceLog& log, Result& own) {
  const Timeline& flops = log.progress.flops;
  // On a busy host, a device may start late.
  std::vector<std::size_t> worked;
  for (std::size_t tenth = 0; tenth < 10; ++tenth) {
    if (flops.tenth(tenth)) worked.push_back(tenth);
  }
  if (worked.size() < 2) return Missing{"it made too few products: raise `duration`"};
  const std::size_t start = worked.front();
  const std::span later = std::span(worked).subspan(1);
  const std::size_t slowest =
      std::ranges::min(later, {}, [&](std::size_t tenth) { return *flops.tenth(tenth); });
  const double first = *flops.tenth(start);
  const double least = *flops.tenth(slowest);
  const double droop = shortfall(least, first);
  if (droop < kWorthTelling) return Exact{droop};
  const std::size_t onset = *std::ranges::find_if(
      later, [&](std::size_t tenth) { return *flops.tenth(tenth) < (first + least) / 2; });
  std::string text = fmt::format(
      "its rate fell from {} to {}, from about {} on", format_quantity(first, unit::kFlops),
      format_quantity(least, unit::kFlops), spell(flops.start_of_tenth(onset)));
  if (log.clock.tenth(start) && log.clock.tenth(slowest)) {
    text += fmt::format(", and its clock went from {:.0f} to {:.0f} MHz",
                        *log.clock.tenth(start) / 1e6, *log.clock.tenth(slowest) / 1e6);
  }
  own.findings.push_back(text);
  return Exact{droop};
}

Reading lag_of(const DeviceLog& log, const std::vector<DeviceLog>& logs, Result& own) {
  std::vector<double> rates;
  for (const DeviceLog& other : logs) {
    if (other.device->name == log.device->name &&
        other.device->compute_units == log.device->compute_units && other.progress.flops.mean())
      rates.push_back(*other.progress.flops.mean());
  }
  const std::optional<double> rate = log.progress.flops.mean();
  if (!rate) return Missing{"it finished no product"};
  if (rates.size() < 2) return Missing{"no other device is of its model", false};
  // Not the median, which is slow too if most of them are.
  const double usual = std::ranges::max(rates);
  const double lag = shortfall(*rate, usual);
  if (lag >= 2 * kWorthTelling) {
    own.findings.push_back(
        fmt::format("its mean rate was {}, and that of the fastest of its model {}",
                    format_quantity(*rate, unit::kFlops), format_quantity(usual, unit::kFlops)));
  }
  return Exact{lag};
}

Result result_of(const DeviceLog& log, const std::vector<DeviceLog>& logs) {
  const Progress& progress = log.progress;
  Result own = progress.method;
  own.name = fmt::format("device:{}", log.device->index);
  own.subject = log.device->name + own.subject;
  own.effective["device"] = log.device->index;
  own.effective["pci_address"] = log.device->pci_address;
  own.metrics.insert(log.health.metrics.begin(), log.health.metrics.end());
  own.findings = log.health.findings;
  own.checks = log.health.checks;
  append(own.limitations, log.health.limitations);
  own.metrics[metric::errors] = Exact{static_cast<double>(progress.errors)};
  own.metrics[metric::products] = Exact{static_cast<double>(progress.products)};
  own.metrics[metric::flops] = progress.flops.line().y;
  own.metrics[metric::droop] = droop_of(log, own);
  own.metrics[metric::lag] = lag_of(log, logs, own);
  own.metrics[metric::power] = exact_or(log.power.mean(), "it does not report its power");
  own.metrics[metric::temperature] =
      exact_or(log.temperature.highest(), "it does not report its temperature");
  if (progress.errors > 0) {
    own.checks.push_back(
        {"sums are right", Verdict::Fail,
         fmt::format("{} gave {} in {}, the first after {}: {}{}", name_of(log),
                     count_of(progress.errors, "wrong sum"), count_of(progress.products, "product"),
                     spell(*progress.first_error_at), progress.first_error,
                     log.device->whereabouts())});
    own.doubts.push_back({metric::flops, Verdict::Pass, "its products are wrong"});
  }
  if (log.device->attachment == platform::Attachment::Cpu) {
    own.doubts.push_back({metric::droop, Verdict::Fail,
                          "the device is the host's CPU, whose rate depends on other programs"});
  }
  if (log.failure) own.error = *log.failure + log.device->whereabouts();
  return own;
}

enum class Combine { Sum, Highest, Lowest };

/// A device that does not report a count leaves it unknown, unless another has counted something.
Reading combine(const MetricSpec& spec, Combine how, const std::vector<DeviceLog>& logs,
                const std::vector<Result>& children) {
  std::optional<Exact> all;
  std::optional<Missing> gap;
  for (std::size_t i = 0; i < logs.size(); ++i) {
    const auto found = children[i].metrics.find(spec);
    const Reading own =
        found != children[i].metrics.end() ? found->second : Missing{"it did not start"};
    if (const auto* missing = std::get_if<Missing>(&own)) {
      if (!gap || !gap->applies)
        gap = Missing{name_of(logs[i]) + ": " + missing->reason, missing->applies};
    } else if (const double value = std::get<Exact>(own).value; all && how == Combine::Sum) {
      all->value += value;
    } else if (!all || (how == Combine::Highest ? value > all->value : value < all->value)) {
      all = std::get<Exact>(own);
      if (all->label.empty() && how == Combine::Highest) all->label = name_of(logs[i]);
    }
  }
  const bool has_counted = all && spec.unit == unit::kCount && all->value > 0;
  return all && (!gap || !gap->applies || has_counted) ? Reading(*all) : *gap;
}

void add_plots(const std::vector<DeviceLog>& logs, const char* title, const Plot::Axis& axis,
               double scale, const auto& timeline_of, Result& result) {
  for (std::size_t first = 0; first < logs.size(); first += kLinesInAPlot) {
    Plot plot{.title = title, .x = {"time", unit::kSeconds}, .y = axis};
    for (std::size_t i = first; i < std::min(first + kLinesInAPlot, logs.size()); ++i) {
      Plot::Line line = std::invoke(timeline_of, logs[i]).line();
      line.name = name_of(logs[i]);
      for (double& value : line.y) value *= scale;
      if (const auto at = logs[i].progress.first_error_at)
        plot.x_marks.push_back({at->count(), line.name + ": first wrong sum"});
      if (!line.x.empty()) plot.lines.push_back(std::move(line));
    }
    if (!plot.lines.empty()) result.plots.push_back(std::move(plot));
  }
}

}  // namespace

void summarise(const std::vector<DeviceLog>& logs, Result& result) {
  result.children = list_of(logs, [&](const DeviceLog& log) { return result_of(log, logs); });
  // These concern the machine, though each device's record has them.
  const std::vector<std::string> losses =
      platform::if_known(platform::lost_gpus()).value_or(std::vector<std::string>());
  std::vector<std::string> failures;
  for (std::size_t i = 0; i < logs.size(); ++i) {
    const Result& own = result.children[i];
    const std::string name = name_of(logs[i]) + ": ";
    for (const std::string& finding : own.findings)
      add_once(result.findings, std::ranges::count(losses, finding) > 0 ? finding : name + finding);
    for (const std::string& note : own.limitations) {
      const bool is_common = std::ranges::all_of(result.children, [&](const Result& child) {
        return std::ranges::count(child.limitations, note) > 0;
      });
      add_once(result.limitations, is_common ? note : name + note);
    }
    for (const Doubt& doubt : own.doubts) {
      if (std::ranges::count(result.doubts, doubt) == 0) result.doubts.push_back(doubt);
    }
    append(result.checks, own.checks);
    if (own.error) failures.push_back(*own.error);
  }
  if (!failures.empty()) result.error = join(failures, "; ");

  namespace shared = devices::metric;
  const auto add = [&](Combine how, std::initializer_list<MetricSpec> specs) {
    for (const MetricSpec& spec : specs)
      result.metrics[spec] = combine(spec, how, logs, result.children);
  };
  add(Combine::Sum,
      {metric::errors, metric::products, shared::ecc_errors, shared::xids, shared::other_xids});
  add(Combine::Highest, {metric::droop, metric::lag, metric::power, metric::temperature,
                         shared::max_error, shared::throttled, shared::lost_gpus});
  add(Combine::Lowest, {shared::vendor_library});
  for (const MetricSpec& spec : {metric::power, metric::temperature}) {
    const auto* highest = std::get_if<Exact>(&result.metrics.at(spec));
    if (highest != nullptr && logs.size() > 1)
      result.limitations.push_back(
          fmt::format("the {} is that of {}, the highest", spec.name, highest->label));
  }

  const DeviceLog& slowest = *std::ranges::min_element(
      logs, {}, [](const DeviceLog& log) { return log.progress.flops.mean().value_or(0); });
  result.metrics[metric::flops] = slowest.progress.flops.line().y;
  result.subject += slowest.progress.method.subject;
  for (const auto& [key, value] : members_of(slowest.progress.method.effective))
    result.effective[key] = value;

  add_plots(
      logs, "rate", {"flops", unit::kFlops}, 1,
      [](const DeviceLog& log) { return log.progress.flops; }, result);
  add_plots(logs, "clock", {"clock, MHz", unit::kCount}, 1e-6, &DeviceLog::clock, result);
  add_plots(logs, "power", {"power", unit::kWatts}, 1, &DeviceLog::power, result);
  add_plots(logs, "temperature", {"temperature", unit::kCelsius}, 1, &DeviceLog::temperature,
            result);
}

}  // namespace ikbench::burn
