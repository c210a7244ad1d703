#include "harness/runner/derived_metrics.h"

#include <fmt/format.h>

#include <cmath>

#include "harness/base/lists.h"
#include "harness/gates/judge.h"
#include "harness/records/case_record.h"

namespace ikbench::runner {
namespace {

Reading value_of(const Expression& formula, MetricKind kind,
                 const std::map<std::string, Reading>& readings) {
  std::optional<std::size_t> count;
  for (const Operand& operand : operands_of(formula)) {
    const auto found = readings.find(operand.metric);
    if (found == readings.end()) return Missing{operand.metric + " was not reported"};
    if (const auto* missing = std::get_if<Missing>(&found->second))
      return Missing{fmt::format("{} is missing: {}", operand.metric, missing->reason),
                     missing->applies};
    const auto* samples = std::get_if<Samples>(&found->second);
    if (kind != MetricKind::Sampled || samples == nullptr) continue;
    if (std::exchange(count, samples->size()).value_or(samples->size()) != samples->size())
      return Missing{"its metrics have different numbers of samples"};
  }

  Missing not_finite{"its formula divides by zero or overflows"};
  if (kind == MetricKind::Sampled) {
    Samples values(*count);
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] =
          gates::evaluate(formula, [&](const Operand& operand) {
            const Reading& reading = readings.at(operand.metric);
            const auto* samples = std::get_if<Samples>(&reading);
            return Figure{samples != nullptr ? samples->at(i) : std::get<Exact>(reading).value};
          }).value;
      if (!std::isfinite(values[i])) return not_finite;
    }
    return values;
  }
  const Figure figure = gates::evaluate(formula, [&](const Operand& operand) {
    return records::figures_of(readings.at(operand.metric), true).at(operand.statistic);
  });
  if (!std::isfinite(figure.value)) return not_finite;
  if (kind == MetricKind::Exact) return Exact{figure.value};
  return Estimate{figure.value, figure.low, figure.high};
}

}  // namespace

void derive(Result& result, const std::vector<Derived>& derived,
            const std::vector<Coordinate>& axes) {
  for (const auto& [spec, formula] : derived) {
    result.metrics[spec.name] =
        value_of(gates::with_axes(formula, axes), spec.kind, result.metrics);
    for (const Operand& operand : operands_of(formula)) {
      for (Doubt doubt : std::vector(result.doubts)) {
        if (std::exchange(doubt.metric, spec.name) == operand.metric &&
            find_in(result.doubts, doubt) == nullptr)
          result.doubts.push_back(std::move(doubt));
      }
    }
  }
  for (Result& child : result.children) derive(child, derived, axes);
}

}  // namespace ikbench::runner
