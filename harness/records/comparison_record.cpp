#include "harness/records/comparison_record.h"

#include <fmt/format.h>

#include "harness/base/fields.h"
#include "harness/gates/regression.h"
#include "harness/stats/change.h"

namespace ikbench {

void fields(auto& field, Series& series) {
  field("metric", series.metric);
  field("stat", series.statistic);
  field("unit", series.unit);
  field("better", series.better);
  field("baseline", series.baseline);
  field("candidate", series.candidate);
  field("own_ci95", series.own_interval);
  field.sparse("baseline_alone", series.baseline_alone);
  field.sparse("candidate_alone", series.candidate_alone);
}

void fields(auto& field, Comparison& comparison) {
  field("case", comparison.case_id);
  field("benchmark", comparison.benchmark);
  field("kind", comparison.kind);
  field("baseline", comparison.baseline);
  field("reason", comparison.reason);
  field("differences", comparison.differences);
  field("sources", comparison.sources);
  field("method", comparison.method);
  field("series", comparison.series);
}

namespace records {

evidence::Draft draft_comparison(const Comparison& comparison) {
  const auto now = std::chrono::system_clock::now();
  evidence::Draft draft{.kind = "comparison",
                        .claim_class = "derived",
                        .summary = fmt::format("{} against {}: {}", comparison.case_id,
                                               comparison.baseline, comparison.reason),
                        .started = now,
                        .ended = now,
                        .data = encode(comparison)};
  for (const Series& series : comparison.series) {
    if (series.baseline.empty()) {
      draft.missing.push_back(series.name());
      continue;
    }
    const Figure change = gates::change_of(series, comparison.kind);
    draft.metrics.push_back({series.name(), change.value, unit::kRatio, "change", change.n, true,
                             change.low, change.high});
    draft.summary += fmt::format("{} {}; ", series.name(), format_change(change));
  }
  if (comparison.series.empty()) draft.missing.emplace_back("change");
  return draft;
}

Comparison read_comparison(const Json& record) {
  auto comparison = decode<Comparison>(lookup(record, "data"));
  comparison.evidence_id = as_text(record, "evidence_id");
  for (Series& series : comparison.series) {
    const bool paired = comparison.kind == Comparison::Kind::Paired;
    if (series.candidate.size() != (paired ? series.baseline.size() : 1) ||
        series.baseline_alone.size() != series.candidate_alone.size())
      throw std::runtime_error("a comparison's two sides do not match");
    if (!series.baseline.empty()) series.change = gates::change_of(series, comparison.kind);
    if (!paired && series.change) series.centre = stats::centre_of(series.baseline);
  }
  return comparison;
}

}  // namespace records
}  // namespace ikbench
