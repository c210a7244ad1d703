#include "harness/runner/pooling.h"

#include <algorithm>

#include "harness/base/text.h"
#include "harness/stats/quantile.h"
#include "harness/stats/spread.h"

namespace ikbench::runner {
namespace {

Estimate span_of(const std::vector<Reading>& readings) {
  Estimate all = std::get<Estimate>(readings.front());
  std::vector<double> values;
  for (const Reading& reading : readings) {
    const auto& one = std::get<Estimate>(reading);
    values.push_back(one.value);
    all.low = all.low && one.low ? std::min(all.low, one.low) : std::nullopt;
    all.high = all.high && one.high ? std::max(all.high, one.high) : std::nullopt;
  }
  all.value = stats::median(std::move(values));
  return all;
}

int gravity_of(Verdict verdict) {
  constexpr Verdict kRising[] = {Verdict::Pass, Verdict::Unproven, Verdict::NotRun, Verdict::Fail};
  return static_cast<int>(std::ranges::find(kRising, verdict) - kRising);
}

void add_new(std::vector<std::string>& notes, const std::vector<std::string>& more) {
  for (const std::string& note : more) add_once(notes, note);
}

}  // namespace

Reading pool(std::vector<Reading> readings, Better better) {
  for (const Reading& reading : readings) {
    if (std::holds_alternative<Missing>(reading)) return reading;
  }
  if (std::holds_alternative<Estimate>(readings.front())) return span_of(readings);
  Reading all = std::move(readings.front());
  for (std::size_t i = 1; i < readings.size(); ++i) {
    if (auto* samples = std::get_if<Samples>(&all)) {
      const auto& more = std::get<Samples>(readings[i]);
      samples->insert(samples->end(), more.begin(), more.end());
    } else if (auto* many = std::get_if<Distribution>(&all)) {
      many->merge(std::get<Distribution>(std::move(readings[i])));
    } else {
      const double rise = std::get<Exact>(readings[i]).value - std::get<Exact>(all).value;
      if (better == Better::Neither || (better == Better::Lower) == (rise > 0)) all = readings[i];
    }
  }
  return all;
}

Result pool(std::vector<Result> results, const std::vector<MetricSpec>& metrics) {
  std::map<std::string, Reading> pooled;
  for (const MetricSpec& spec : metrics) {
    std::vector<Reading> readings;
    for (Result& result : results) {
      if (auto node = result.metrics.extract(spec.name))
        readings.push_back(std::move(node.mapped()));
    }
    if (readings.size() == results.size())
      pooled[spec.name] = pool(std::move(readings), spec.better);
  }
  Result all = std::move(results.back());
  results.pop_back();
  all.metrics = std::move(pooled);
  for (const Result& result : results) {
    add_new(all.limitations, result.limitations);
    add_new(all.findings, result.findings);
    for (const Doubt& doubt : result.doubts) {
      const auto is_alike = [&](const Doubt& known) {
        return known.metric == doubt.metric && known.voids == doubt.voids;
      };
      if (std::ranges::none_of(all.doubts, is_alike)) all.doubts.push_back(doubt);
    }
    for (const CheckResult& check : result.checks) {
      const auto known = std::ranges::find(all.checks, check.name, &CheckResult::name);
      if (known == all.checks.end()) {
        all.checks.push_back(check);
      } else if (gravity_of(check.verdict) > gravity_of(known->verdict)) {
        *known = check;
      }
    }
  }
  return all;
}

}  // namespace ikbench::runner
