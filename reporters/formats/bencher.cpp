// Bencher Metric Format: benchmark, then measure, then a value and its bounds.

#include <fmt/format.h>

#include <cmath>

#include "harness/base/digest.h"
#include "harness/base/json.h"
#include "harness/base/text.h"
#include "reporters/changes.h"
#include "reporters/reporters.h"

namespace ikbench::reporters {
namespace {

constexpr std::size_t kLongestBenchmark = 1024;
constexpr std::size_t kLongestMeasure = 64;
constexpr double kNanosecondsInASecond = 1e9;
constexpr Statistic kTracked[] = {Statistic::Median, Statistic::P95, Statistic::P99};

/// A name that is cut ends in a digest of the whole, and so stays its own.
std::string fit(const std::string& name, std::size_t most_bytes) {
  if (name.size() <= most_bytes) return name;
  const std::string ending = "~" + sha256_of(name).substr(0, 12);
  std::string start = name.substr(0, most_bytes - ending.size());
  start.resize(find_invalid_utf8(start).value_or(start.size()));
  return start + ending;
}

/// The format has no field for a unit, so the name holds it. Bencher's own `latency` is in ns.
std::string measure_of(const MetricReport& metric, Statistic statistic) {
  const std::string key = metric_key(metric.name, statistic);
  if (metric.unit != unit::kSeconds) return fmt::format("{} ({})", key, metric.unit);
  return key == "time" ? "latency" : key + " (ns)";
}

Json::object_t measures_of(const CaseReport& report) {
  Json::object_t measures;
  for (const MetricReport& metric : report.metrics) {
    const double scale = metric.unit == unit::kSeconds ? kNanosecondsInASecond : 1;
    for (const Statistic statistic : kTracked) {
      const Figure* figure = metric.figure(statistic);
      if (figure == nullptr || !std::isfinite(figure->value)) continue;
      Json::object_t values{{"value", figure->value * scale}};
      if (figure->low && std::isfinite(*figure->low))
        values.emplace_back("lower_value", *figure->low * scale);
      if (figure->high && std::isfinite(*figure->high))
        values.emplace_back("upper_value", *figure->high * scale);
      measures.emplace_back(fit(measure_of(metric, statistic), kLongestMeasure), std::move(values));
    }
  }
  return measures;
}

}  // namespace

std::string bencher_report(const JudgedRun& run, const Presentation& /*presentation*/) {
  const CaseNotes notes(run);
  Json::object_t benchmarks;
  for (const CaseReport& report : run.cases) {
    if (report.status != Status::Ok) continue;
    Json::object_t measures = measures_of(report);
    // The format has no place for text.
    if (notes.is_compared_with_itself(report.id))
      measures.emplace_back("compared with itself", Json{{"value", 1.0}});
    if (!measures.empty())
      benchmarks.emplace_back(fit(report.id, kLongestBenchmark), std::move(measures));
  }
  return indented_json(std::move(benchmarks));
}

}  // namespace ikbench::reporters
