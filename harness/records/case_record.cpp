#include "harness/records/case_record.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/records/machine_fault.h"
#include "harness/stats/mean.h"
#include "harness/stats/quantile.h"
#include "harness/stats/windowed.h"

namespace ikbench::records {
namespace {

using Figures = std::map<Statistic, Figure>;

Figure with_interval(const stats::Estimate& estimate, std::uint64_t n) {
  return {estimate.value, n, true, estimate.low, estimate.high};
}

Figures figures_of(Samples samples, bool tails) {
  std::ranges::sort(samples);
  const std::uint64_t n = samples.size();
  Figures figures{{Statistic::Median, with_interval(stats::quantile(samples, 0.5), n)},
                  {Statistic::Mean, with_interval(stats::mean(samples), n)},
                  {Statistic::Min, {samples.front(), n}},
                  {Statistic::Max, {samples.back(), n}}};
  if (tails) {
    figures[Statistic::P95] = with_interval(stats::quantile(samples, 0.95), n);
    figures[Statistic::P99] = with_interval(stats::quantile(samples, 0.99), n);
  }
  return figures;
}

Figures figures_of(const Distribution& distribution) {
  const std::vector<stats::Window> windows = distribution.histograms();
  const std::uint64_t n = distribution.count();
  return {{Statistic::Median, with_interval(stats::windowed_quantile(windows, 0.5), n)},
          {Statistic::Mean, with_interval(stats::windowed_mean(windows), n)},
          {Statistic::Min, {distribution.min(), n}},
          {Statistic::Max, {distribution.max(), n}},
          {Statistic::P95, with_interval(stats::windowed_quantile(windows, 0.95), n)},
          {Statistic::P99, with_interval(stats::windowed_quantile(windows, 0.99), n)}};
}

/// The metric's declaration and its raw data.
Value describe_metric(const MetricSpec& spec, const Reading& reading) {
  Value entry = Value::Map{
      {"name", spec.name}, {"kind", name_of(spec.kind)}, {"better", name_of(spec.better)}};
  if (spec.headline) entry.set("headline", true);
  if (!spec.limit.empty()) entry.set("limit", spec.limit);
  if (const auto* missing = std::get_if<Missing>(&reading)) {
    entry.set("missing", missing->reason);
    if (!missing->applies) entry.set("applies", false);
  }
  if (const auto* samples = std::get_if<Samples>(&reading)) entry.set("samples", *samples);
  if (const auto* many = std::get_if<Distribution>(&reading))
    entry.set("distribution", many->to_value());
  if (const auto* exact = std::get_if<Exact>(&reading); exact != nullptr && !exact->label.empty()) {
    entry.set("label", exact->label);
  }
  return entry;
}

/// Adds the envelope's rows, and gives the entries for `data`.
Value add_metrics(evidence::Draft& draft, const CaseHeading& heading,
                  const Measurement& measurement) {
  const bool tails = heading.declaration.mode == Mode::Looped &&
                     !heading.declaration.reports_means &&
                     (heading.declaration.single_iteration ||
                      heading.plan.cases[heading.index].sampling.iterations == 1);
  const Reading unreported =
      Missing{measurement.status == Status::Ok        ? "the workload did not report it"
              : measurement.status == Status::Skipped ? "the case was skipped"
                                                      : "the case ended in error"};
  Value::List entries;
  for (const MetricSpec& spec : heading.metrics) {
    const auto found = measurement.result.metrics.find(spec.name);
    const Reading& reading = found == measurement.result.metrics.end() ? unreported : found->second;
    entries.push_back(describe_metric(spec, reading));
    const bool single = spec.kind == MetricKind::Exact || spec.kind == MetricKind::Estimate;
    const auto stat = [&](Statistic statistic) {
      return std::string(single ? "value" : name_of(statistic));
    };
    const Figures figures = records::figures_of(reading, tails);
    for (const auto& [statistic, figure] : figures) {
      draft.metrics.push_back({spec.name, figure.value, spec.unit, stat(statistic), figure.n,
                               figure.has_interval, figure.low, figure.high});
    }
    if (figures.empty()) {
      draft.metrics.push_back({spec.name, std::nullopt, spec.unit, stat(Statistic::Median)});
      draft.missing.push_back(spec.name);
    } else if (spec.headline && measurement.status == Status::Ok) {
      draft.summary += fmt::format(" {} {};", spec.name,
                                   format_figure(figures.at(Statistic::Median), spec.unit));
    }
  }
  return entries;
}

/// The workload's own, and one for the worst value of each timing whose samples are batch means:
/// the slowest operation is slower than the slowest batch shows.
std::vector<Doubt> doubts_of(const CaseHeading& heading, const Measurement& measurement) {
  std::vector<Doubt> doubts = measurement.result.doubts;
  const bool reports_means = heading.declaration.reports_means;
  if (!reports_means && measurement.sampling["iterations"].number_or_none().value_or(1) <= 1)
    return doubts;
  for (const MetricSpec& spec : heading.metrics) {
    if (spec.kind != MetricKind::Sampled || spec.better == Better::Neither ||
        dimension_of(spec.unit).seconds == 0) {
      continue;
    }
    doubts.push_back(
        {metric_key(spec.name, spec.better == Better::Lower ? Statistic::Max : Statistic::Min),
         Verdict::Pass,
         fmt::format("each sample is the mean of a batch, which hides its worst operation: {}",
                     reports_means ? "gate the median" : "give the benchmark `iterations: 1`")});
  }
  return doubts;
}

/// The redactor knows only text, so a setting that repeats a number from the environment is given
/// here as it was written.
Value shown_effective(const CaseHeading& heading, Value effective) {
  if (!effective.is_map()) return effective.is_null() ? Value(Value::Map()) : effective;
  if (heading.plan.environment.empty()) return effective;
  const PlannedCase& planned = heading.plan.cases[heading.index];
  const Value shown = heading.plan.shown_parameters_of(planned);
  const Value actual = heading.plan.parameters_of(planned);
  for (auto& [name, value] : effective.map()) {
    const bool is_hidden =
        shown[name].is_text() && shown[name].text().find("${env.") != std::string::npos;
    if (is_hidden && value.is_number() && actual[name].number_or_none() == value.number())
      value = shown[name];
  }
  return effective;
}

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

Figures figures_of(const Reading& reading, bool tails) {
  if (const auto* exact = std::get_if<Exact>(&reading))
    return {{Statistic::Median, {exact->value}}};
  if (const auto* samples = std::get_if<Samples>(&reading)) return figures_of(*samples, tails);
  if (const auto* many = std::get_if<Distribution>(&reading)) return figures_of(*many);
  if (const auto* estimate = std::get_if<Estimate>(&reading)) {
    return {
        {Statistic::Median, {estimate->value, std::nullopt, true, estimate->low, estimate->high}}};
  }
  return {};
}

evidence::Draft draft_case(const CaseHeading& heading, const Measurement& measurement,
                           Value children) {
  const PlannedCase& planned = heading.plan.cases[heading.index];
  const Result& result = measurement.result;
  const bool ok = measurement.status == Status::Ok;
  evidence::Draft draft{
      .kind = heading.declaration.record_kind,
      .claim_class = heading.declaration.claim_class,
      .summary = fmt::format("{}{}{}:", planned.id, result.name.empty() ? "" : ", ", result.name),
      .identity = result.identity,
      .started = measurement.started,
      .ended = measurement.ended,
      .artifacts = result.artifacts,
      .limitations = result.limitations};
  Value metrics = add_metrics(draft, heading, measurement);
  draft.summary +=
      ok ? " ok" : fmt::format(" {}: {}", name_of(measurement.status), measurement.reason);

  Value::List checks;
  for (const CheckResult& check : result.checks) {
    checks.emplace_back(Value::Map{
        {"name", check.name}, {"verdict", name_of(check.verdict)}, {"reason", check.reason}});
  }
  Value::List doubts;
  for (const Doubt& doubt : doubts_of(heading, measurement)) {
    doubts.emplace_back(Value::Map{
        {"metric", doubt.metric}, {"voids", name_of(doubt.voids)}, {"reason", doubt.reason}});
  }
  Value& data = draft.data;
  data.set("case", planned.id);
  data.set("index", heading.index);
  if (!result.name.empty()) data.set("child", result.name);
  data.set("workload", heading.declaration.name);
  data.set("status", name_of(measurement.status));
  data.set("reason", ok ? Value() : measurement.reason);
  if (!measurement.applies) data.set("applies", false);
  data.set("subject", result.subject);
  data.set("duration", Seconds(measurement.ended - measurement.started).count());
  data.set("seed", measurement.seed);
  data.set("requested", Value::Map{{"parameters", heading.plan.shown_parameters_of(planned)},
                                   {"sampling", planned.sampling.to_value()}});
  data.set("effective", shown_effective(heading, result.effective));
  data.set("sampling", measurement.sampling);
  data.set("metrics", std::move(metrics));
  data.set("findings", result.findings);
  if (!doubts.empty()) data.set("doubts", std::move(doubts));
  data.set("checks", std::move(checks));
  data.set("children", std::move(children));
  return draft;
}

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

}  // namespace ikbench::records
