#include "harness/records/case_record.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/records/machine_fault.h"
#include "harness/records/plan_record.h"
#include "harness/records/result_fields.h"
#include "harness/stats/mean.h"
#include "harness/stats/quantile.h"
#include "harness/stats/windowed.h"
#include "harness/types/histograms.h"

namespace ikbench::records {
namespace {

/// Readers of format 1 refuse a row of the envelope with p90 or p999, so those stand in `data`.
struct Percentile {
  Statistic statistic = Statistic::P90;
  Figure figure{.has_interval = true};
};

void fields(auto& field, Percentile& percentile) {
  field("stat", percentile.statistic);
  field("value", percentile.figure.value);
  field("n", percentile.figure.n);
  field("low", percentile.figure.low);
  field("high", percentile.figure.high);
}

/// A metric's declaration and its raw data. Its statistics are rows of the envelope's `metrics`.
struct MetricData {
  MetricSpec spec;
  Missing missing;
  std::optional<Samples> samples;
  std::optional<Distribution> distribution;
  std::string label;
  std::optional<std::vector<Percentile>> percentiles;
};

void fields(auto& field, MetricData& metric) {
  field("name", metric.spec.name);
  field.write_only("kind", metric.spec.kind);
  field("better", metric.spec.better);
  field.sparse("headline", metric.spec.headline);
  field.sparse("limit", metric.spec.limit);
  field.sparse("missing", metric.missing.reason);
  field.sparse("applies", metric.missing.applies, true);
  field.write_only("samples", metric.samples);
  field.write_only("distribution", metric.distribution);
  field.sparse("label", metric.label);
  field.if_present("percentiles", metric.percentiles);
}

/// What the suite asked for.
struct Requested {
  Json parameters;
  Sampling sampling;
};

void fields(auto& field, Requested& requested) {
  field("parameters", requested.parameters);
  field.write_only("sampling", requested.sampling);
}

/// The `data` of a case's record.
struct CaseData {
  std::string id;
  std::size_t index = 0;
  /// Its name, if it is a step of a case.
  std::string child;
  std::string workload;
  Status status = Status::Ok;
  std::optional<std::string> reason;
  bool applies = true;
  std::string subject;
  Seconds duration{0};
  std::uint64_t seed = 0;
  Requested requested;
  Json effective;
  Json sampling;
  std::vector<MetricData> metrics;
  std::vector<std::string> findings;
  std::vector<Doubt> doubts;
  std::vector<CheckResult> checks;
  Json children;
  std::optional<std::vector<Plot>> plots;
};

void fields(auto& field, CaseData& data) {
  field("case", data.id);
  field("index", data.index);
  field.sparse("child", data.child);
  field("workload", data.workload);
  field("status", data.status);
  field("reason", data.reason);
  field.sparse("applies", data.applies, true);
  field("subject", data.subject);
  field("duration", data.duration);
  field.write_only("seed", data.seed);
  field("requested", data.requested);
  field("effective", data.effective);
  field("sampling", data.sampling);
  field("metrics", data.metrics);
  field("findings", data.findings);
  field.sparse("doubts", data.doubts);
  field("checks", data.checks);
  field("children", data.children);
  field.if_present("plots", data.plots);
}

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
  for (const Statistic statistic : kStatistics) {
    if (const auto share = tail_share_of(statistic); share && tails)
      figures[statistic] = with_interval(stats::quantile(samples, *share), n);
  }
  return figures;
}

Figures figures_of(const Distribution& distribution) {
  const std::vector<stats::Window> windows = histograms_of(distribution);
  const std::uint64_t n = distribution.count();
  Figures figures{{Statistic::Median, with_interval(stats::windowed_quantile(windows, 0.5), n)},
                  {Statistic::Mean, with_interval(stats::windowed_mean(windows), n)},
                  {Statistic::Min, {distribution.min(), n}},
                  {Statistic::Max, {distribution.max(), n}}};
  for (const Statistic statistic : kStatistics) {
    if (const auto share = tail_share_of(statistic))
      figures[statistic] = with_interval(stats::windowed_quantile(windows, *share), n);
  }
  return figures;
}

MetricData describe_metric(const MetricSpec& spec, const Reading& reading) {
  MetricData metric{spec};
  if (const auto* missing = std::get_if<Missing>(&reading)) metric.missing = *missing;
  if (const auto* samples = std::get_if<Samples>(&reading)) metric.samples = *samples;
  if (const auto* many = std::get_if<Distribution>(&reading)) metric.distribution = *many;
  if (const auto* exact = std::get_if<Exact>(&reading)) metric.label = exact->label;
  return metric;
}

/// Adds the envelope's rows, and gives the entries for `data`.
std::vector<MetricData> add_metrics(evidence::Draft& draft, const CaseHeading& heading,
                                    const Measurement& measurement) {
  const bool tails = heading.declaration.mode == Mode::Looped &&
                     !heading.declaration.reports_means &&
                     (heading.declaration.single_iteration ||
                      heading.plan.cases[heading.index].sampling.iterations == 1);
  const Reading unreported =
      Missing{measurement.status == Status::Ok        ? "the workload did not report it"
              : measurement.status == Status::Skipped ? "the case was skipped"
                                                      : "the case ended in error"};
  std::vector<MetricData> entries;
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
      if (statistic == Statistic::P90 || statistic == Statistic::P999) {
        auto& percentiles = entries.back().percentiles;
        (percentiles ? *percentiles : percentiles.emplace()).push_back({statistic, figure});
        continue;
      }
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
  if (!reports_means && optional_number(measurement.sampling, "iterations").value_or(1) <= 1)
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
Json shown_effective(const CaseHeading& heading, Json effective) {
  if (!effective.is_object()) return effective.is_null() ? Json::object() : effective;
  if (heading.plan.environment.empty()) return effective;
  const PlannedCase& planned = heading.plan.cases[heading.index];
  const Json shown = heading.plan.shown_parameters_of(planned);
  const Json actual = heading.plan.parameters_of(planned);
  for (auto& [name, value] : as_map(effective)) {
    const bool is_hidden =
        lookup(shown, name).is_string() && as_text(shown, name).find("${env.") != std::string::npos;
    if (is_hidden && value.is_number() && optional_number(actual, name) == as_number(value))
      value = lookup(shown, name);
  }
  return effective;
}

Figure read_figure(const Json& row) {
  Figure figure{.value = as_number(row, "value"), .has_interval = !lookup(row, "ci95").is_null()};
  if (!lookup(row, "n").is_null()) figure.n = static_cast<std::uint64_t>(as_integer(row, "n"));
  if (figure.has_interval) {
    figure.low = optional_number(as_list(row, "ci95").at(0));
    figure.high = optional_number(as_list(row, "ci95").at(1));
  }
  return figure;
}

MetricReport read_metric(const MetricData& entry, const Json& rows) {
  MetricReport metric{.name = entry.spec.name,
                      .better = entry.spec.better,
                      .headline = entry.spec.headline,
                      .limit = entry.spec.limit,
                      .label = entry.label,
                      .missing = entry.missing.reason,
                      .applies = entry.missing.applies};
  for (const Json& row : as_list(rows)) {
    if (as_text(row, "name") != metric.name) continue;
    metric.unit = as_text(row, "unit");
    if (lookup(row, "value").is_null()) continue;
    const std::string& stat = as_text(row, "stat");
    metric.figures[stat == "value" ? Statistic::Median : enum_named<Statistic>(stat)] =
        read_figure(row);
  }
  for (const auto& [statistic, figure] : entry.percentiles.value_or(std::vector<Percentile>()))
    metric.figures[statistic] = figure;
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
                           Json children) {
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
  std::vector<MetricData> metrics = add_metrics(draft, heading, measurement);
  draft.summary +=
      ok ? " ok" : fmt::format(" {}: {}", name_of(measurement.status), measurement.reason);

  draft.data =
      encode(CaseData{.id = planned.id,
                      .index = heading.index,
                      .child = result.name,
                      .workload = heading.declaration.name,
                      .status = measurement.status,
                      .reason = ok ? std::nullopt : std::optional(measurement.reason),
                      .applies = measurement.applies,
                      .subject = result.subject,
                      .duration = measurement.ended - measurement.started,
                      .seed = measurement.seed,
                      .requested = {heading.plan.shown_parameters_of(planned), planned.sampling},
                      .effective = shown_effective(heading, result.effective),
                      .sampling = measurement.sampling,
                      .metrics = std::move(metrics),
                      .findings = result.findings,
                      .doubts = doubts_of(heading, measurement),
                      .checks = result.checks,
                      .children = std::move(children),
                      .plots = result.plots.empty() ? std::nullopt : std::optional(result.plots)});
  return draft;
}

CaseReport read_case(const Json& record, const Plan& plan) {
  auto data = decode<CaseData>(lookup(record, "data"));
  const PlannedCase& planned = plan.cases.at(data.index);
  const PlannedBenchmark& benchmark = plan.benchmarks.at(planned.benchmark);
  CaseReport report{.index = data.index,
                    .id = planned.id,
                    .benchmark = benchmark.name,
                    .workload = benchmark.workload,
                    .axes = planned.axes,
                    .status = data.status,
                    .reason = data.reason.value_or(""),
                    .applies = data.applies,
                    .evidence_id = as_text(record, "evidence_id"),
                    .subject = data.subject,
                    .duration = data.duration,
                    .limitations = as_texts(record, "limitations"),
                    .findings = data.findings,
                    .doubts = data.doubts,
                    .checks = data.checks,
                    .identity = lookup(record, "identity"),
                    .effective = std::move(data.effective),
                    .plots = std::move(data.plots).value_or(std::vector<Plot>())};
  for (const Json& limit : items_of(lookup(data.requested.parameters, "slo"))) {
    if (limit.is_string()) report.slo.push_back(as_text(limit));
  }
  for (const MetricData& entry : data.metrics)
    report.metrics.push_back(read_metric(entry, lookup(record, "metrics")));
  report.is_machine_fault = is_machine_fault(report, planned);
  return report;
}

}  // namespace ikbench::records
