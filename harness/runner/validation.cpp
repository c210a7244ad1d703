#include "harness/runner/validation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/records/case_record.h"
#include "harness/runner/worker.h"

namespace ikbench::runner {
namespace {

[[noreturn]] void reject(const std::string& metric, const std::string& fault) {
  throw CaseEnded(Status::Error, fmt::format("the workload's metric '{}' {}", metric, fault));
}

void vet_reading(const MetricSpec& spec, Reading& reading) {
  const auto require = [&](MetricKind kind, bool finite) {
    if (kind != spec.kind) {
      reject(spec.name,
             fmt::format("is declared {} but came as {}", name_of(spec.kind), name_of(kind)));
    }
    if (!finite) reject(spec.name, "is not a finite number");
  };
  if (const auto* exact = std::get_if<Exact>(&reading)) {
    require(MetricKind::Exact, std::isfinite(exact->value));
  } else if (const auto* estimate = std::get_if<Estimate>(&reading)) {
    const double low = estimate->low.value_or(estimate->value);
    const double high = estimate->high.value_or(estimate->value);
    require(MetricKind::Estimate, std::isfinite(low + estimate->value + high));
    if (low > estimate->value || high < estimate->value)
      reject(spec.name, "lies outside its own interval");
  } else if (const auto* samples = std::get_if<Samples>(&reading)) {
    require(MetricKind::Sampled,
            std::ranges::all_of(*samples, [](double each) { return std::isfinite(each); }));
    if (samples->empty()) reading = Missing{"there were no samples"};
  } else if (const auto* many = std::get_if<Distribution>(&reading)) {
    require(MetricKind::Distribution, true);
    if (many->count() == 0) reading = Missing{"there were no operations"};
  }
}

/// Programs print -1 for "not measured". A metric with no better direction may be a difference.
void refuse_negative(const MetricSpec& spec, const Reading& reading) {
  if (spec.better == Better::Neither || dimension_of(spec.unit) == kPlain) return;
  double least = 0;
  if (const auto* exact = std::get_if<Exact>(&reading)) least = exact->value;
  if (const auto* estimate = std::get_if<Estimate>(&reading)) least = estimate->value;
  if (const auto* samples = std::get_if<Samples>(&reading)) least = std::ranges::min(*samples);
  if (least < 0) reject(spec.name, "cannot be " + format_quantity(least, spec.unit));
}

void vet_plot(const Plot& plot) {
  const auto is_finite = [](double value) { return std::isfinite(value); };
  const auto is_sound = [&](const Plot::Line& line) {
    return line.x.size() == line.y.size() && line.x.size() <= 1000 &&
           std::ranges::all_of(line.x, is_finite) && std::ranges::all_of(line.y, is_finite);
  };
  if (plot.lines.size() <= 8 && std::ranges::all_of(plot.lines, is_sound)) return;
  throw CaseEnded(Status::Error,
                  fmt::format("the workload's plot '{}' may have eight lines, each with as many x "
                              "as y, all finite, and at most 1,000",
                              plot.title));
}

}  // namespace

void validate_result(Result& result, const std::vector<MetricSpec>& declared) {
  const auto spec_of = [&](const std::string& name) -> const MetricSpec& {
    const auto found = std::ranges::find(declared, name, &MetricSpec::name);
    if (found == declared.end()) reject(name, "is not declared");
    return *found;
  };
  for (auto& [name, reading] : result.metrics) {
    vet_reading(spec_of(name), reading);
    refuse_negative(spec_of(name), reading);
  }
  for (const Doubt& doubt : result.doubts) spec_of(doubt.metric);
  for (const Plot& plot : result.plots) vet_plot(plot);
  for (const Ceiling& ceiling : result.ceilings) {
    const std::string& unit = spec_of(ceiling.metric).unit;
    if (!result.metrics.contains(ceiling.metric)) continue;
    const auto figures = records::figures_of(result.metrics.at(ceiling.metric), false);
    if (figures.empty() || figures.at(Statistic::Median).value <= ceiling.value) continue;
    throw CaseEnded(
        Status::Error,
        fmt::format("{} of {} is more than {} ({}), so the measurement is wrong", ceiling.metric,
                    format_quantity(figures.at(Statistic::Median).value, unit), ceiling.description,
                    format_quantity(ceiling.value, unit)));
  }
  for (Result& child : result.children) {
    if (child.name.empty()) throw CaseEnded(Status::Error, "a child result has no name");
    validate_result(child, declared);
  }
}

}  // namespace ikbench::runner
