#include "harness/gates/equality.h"

#include <fmt/format.h>

namespace ikbench::gates {
namespace {

struct Extremes {
  double min = 0;
  double max = 0;
};

/// If the operand stands for every sample, and they differ.
std::optional<Extremes> extremes_of(const Operand& operand, const MetricReport& metric) {
  const Figure* min = metric.figure(Statistic::Min);
  const Figure* max = metric.figure(Statistic::Max);
  if (operand.statistic != Statistic::Median || dimension_of(metric.unit).seconds != 0 ||
      min == nullptr || max == nullptr || min->value == max->value) {
    return std::nullopt;
  }
  return Extremes{min->value, max->value};
}

}  // namespace

std::optional<Judgement> judge_varying_counts(
    const Check& check, const std::function<const MetricReport*(const Operand&)>& metric_of,
    bool uses_intervals) {
  if (check.relation != Relation::Equal) return std::nullopt;
  const auto any_sample = [&](const Operand& operand) -> Figure {
    const MetricReport& metric = *metric_of(operand);
    const Figure& figure = *metric.figure(operand.statistic);
    if (const auto extremes = extremes_of(operand, metric))
      return {figure.value, figure.n, true, extremes->min, extremes->max};
    const bool is_constant = metric.figure(Statistic::Min) != nullptr &&
                             operand.statistic == Statistic::Median &&
                             dimension_of(metric.unit).seconds == 0;
    return uses_intervals && !is_constant ? figure : Figure{figure.value};
  };
  bool varies = false;
  for (const Operand& operand : check.operands()) {
    const MetricReport& metric = *metric_of(operand);
    const std::optional<Extremes> extremes = extremes_of(operand, metric);
    if (!extremes) continue;
    varies = true;
    // Some sample had each extreme, whatever the other counts were in it.
    for (const double extreme : {extremes->max, extremes->min}) {
      const auto that_sample = [&](const Operand& each) {
        const bool is_same = each.source == operand.source && each.metric == operand.metric &&
                             each.statistic == operand.statistic;
        return is_same ? Figure{extreme} : any_sample(each);
      };
      Judgement judgement = judge(check, that_sample, true);
      if (judgement.verdict != Verdict::Fail) continue;
      judgement.reason += fmt::format(
          "; it must hold for every sample, and {} is from {} to {}", check.name_of(operand),
          format_quantity(extremes->min, metric.unit), format_quantity(extremes->max, metric.unit));
      return judgement;
    }
  }
  return varies ? std::optional(judge(check, any_sample, true)) : std::nullopt;
}

}  // namespace ikbench::gates
