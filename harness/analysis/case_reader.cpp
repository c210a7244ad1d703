#include "harness/analysis/case_reader.h"

#include "harness/analysis/blame.h"

namespace ikbench::analysis {
namespace {

Figure read_figure(const Value& row) {
  Figure figure{.value = row["value"].number(), .has_interval = !row["ci95"].is_null()};
  if (!row["n"].is_null()) figure.n = static_cast<std::uint64_t>(row["n"].integer());
  if (figure.has_interval) {
    figure.low = row["ci95"].list().at(0).number_or_none();
    figure.high = row["ci95"].list().at(1).number_or_none();
  }
  return figure;
}

MetricReport read_metric(const Value& entry, const Value& rows) {
  MetricReport metric{.name = entry["name"].text(),
                      .better = better_named(entry["better"].text()),
                      .headline = entry["headline"] == Value(true),
                      .limit = entry["limit"].text_or_none().value_or(""),
                      .label = entry["label"].text_or_none().value_or(""),
                      .missing = entry["missing"].text_or_none().value_or(""),
                      .applies = entry["applies"] != Value(false)};
  for (const Value& row : rows.list()) {
    if (row["name"].text() != metric.name) continue;
    metric.unit = row["unit"].text();
    if (row["value"].is_null()) continue;
    const std::string& stat = row["stat"].text();
    metric.figures[stat == "value" ? Statistic::Median : statistic_named(stat)] = read_figure(row);
  }
  return metric;
}

}  // namespace

CaseReport read_case(const Value& record, const Plan& plan) {
  const Value& data = record["data"];
  const auto index = static_cast<std::size_t>(data["index"].integer());
  const PlannedCase& planned = plan.cases.at(index);
  const PlannedBenchmark& benchmark = plan.benchmarks.at(planned.benchmark);
  CaseReport report{.index = index,
                    .id = planned.id,
                    .benchmark = benchmark.name,
                    .workload = benchmark.workload,
                    .axes = planned.axes,
                    .status = status_named(data["status"].text()),
                    .reason = data["reason"].text_or_none().value_or(""),
                    .applies = data["applies"] != Value(false),
                    .evidence_id = record["evidence_id"].text(),
                    .subject = data["subject"].text(),
                    .duration = Seconds(data["duration"].number()),
                    .limitations = record["limitations"].texts(),
                    .findings = data["findings"].texts(),
                    .identity = record["identity"],
                    .effective = data["effective"]};
  if (const Value& slo = data["requested"]["parameters"]["slo"]; slo.is_list()) {
    for (const Value& limit : slo.list()) {
      if (limit.is_text()) report.slo.push_back(limit.text());
    }
  }
  for (const Value& entry : data["metrics"].list())
    report.metrics.push_back(read_metric(entry, record["metrics"]));
  for (const Value& doubt : items_of(data["doubts"])) {
    report.doubts.push_back(
        {doubt["metric"].text(), verdict_named(doubt["voids"].text()), doubt["reason"].text()});
  }
  for (const Value& check : data["checks"].list()) {
    report.checks.push_back(
        {check["name"].text(), verdict_named(check["verdict"].text()), check["reason"].text()});
  }
  report.is_machine_fault = is_machine_fault(report, planned);
  return report;
}

}  // namespace ikbench::analysis
