#include "harness/records/comparison_record.h"

#include <fmt/format.h>

#include "harness/gates/regression.h"
#include "harness/stats/change.h"

namespace ikbench::records {
namespace {

std::vector<double> numbers_in(const Value& list) {
  std::vector<double> numbers;
  for (const Value& item : list.list()) numbers.push_back(item.number());
  return numbers;
}

}  // namespace

evidence::Draft draft_comparison(const Comparison& comparison) {
  const auto now = std::chrono::system_clock::now();
  evidence::Draft draft{.kind = "comparison",
                        .claim_class = "derived",
                        .summary = fmt::format("{} against {}: {}", comparison.case_id,
                                               comparison.baseline, comparison.reason),
                        .started = now,
                        .ended = now};
  Value::List entries;
  for (const Series& series : comparison.series) {
    entries.emplace_back(Value::Map{{"metric", series.metric},
                                    {"stat", name_of(series.statistic)},
                                    {"unit", series.unit},
                                    {"better", name_of(series.better)},
                                    {"baseline", series.baseline},
                                    {"candidate", series.candidate},
                                    {"own_ci95", Value::List{series.own_low, series.own_high}}});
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
  draft.data =
      Value::Map{{"case", comparison.case_id},       {"benchmark", comparison.benchmark},
                 {"kind", name_of(comparison.kind)}, {"baseline", comparison.baseline},
                 {"reason", comparison.reason},      {"differences", comparison.differences},
                 {"sources", comparison.sources},    {"method", comparison.method}};
  draft.data.set("series", std::move(entries));
  return draft;
}

Comparison read_comparison(const Value& record) {
  const Value& data = record["data"];
  Comparison comparison{.kind = comparison_kind_named(data["kind"].text()),
                        .case_id = data["case"].text(),
                        .benchmark = data["benchmark"].text(),
                        .baseline = data["baseline"].text(),
                        .reason = data["reason"].text(),
                        .differences = data["differences"].texts(),
                        .sources = data["sources"].texts(),
                        .method = data["method"],
                        .evidence_id = record["evidence_id"].text()};
  for (const Value& entry : data["series"].list()) {
    Series series{entry["metric"].text(),
                  statistic_named(entry["stat"].text()),
                  entry["unit"].text(),
                  better_named(entry["better"].text()),
                  numbers_in(entry["baseline"]),
                  numbers_in(entry["candidate"]),
                  entry["own_ci95"].list().at(0).number_or_none(),
                  entry["own_ci95"].list().at(1).number_or_none()};
    const bool paired = comparison.kind == Comparison::Kind::Paired;
    if (series.candidate.size() != (paired ? series.baseline.size() : 1))
      throw std::runtime_error("a comparison's two sides do not match");
    if (!series.baseline.empty()) series.change = gates::change_of(series, comparison.kind);
    if (!paired && series.change) series.centre = stats::centre_of(series.baseline);
    comparison.series.push_back(std::move(series));
  }
  return comparison;
}

}  // namespace ikbench::records
