// Prometheus's text format, for node_exporter's textfile collector, which discards a whole file for
// one timestamp or bad line. A family is named for a unit and a metric's name is a label, so that
// no name from a suite can break Prometheus's rules for names.

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "harness/core/text.h"
#include "reporters/reporters.h"
#include "reporters/summary.h"

namespace ikbench::reporters {
namespace {

std::string label(std::string_view name, std::string_view value) {
  std::string escaped;
  for (const char c : printable(value)) {
    if (c == '\\' || c == '"') escaped += '\\';
    escaped += c;
  }
  return fmt::format(",{}=\"{}\"", name, escaped);
}

std::string format_sample(double value) {
  if (std::isinf(value)) return value > 0 ? "+Inf" : "-Inf";
  return std::isnan(value) ? "NaN" : fmt::format("{}", value);
}

/// Holds each series once, under its family.
class Gauges {
 public:
  /// A series starts at zero. `labels` are made by `label`.
  double& at(const std::string& name, std::string_view help, const std::string& labels = {}) {
    Family& family = families_[name];
    if (family.help.empty()) family.help = help;
    return family.series[labels];
  }

  /// The value, and those ends of its interval that are closed.
  void set(std::string_view stem, std::string_view suffix, std::string_view help,
           const std::string& labels, const Figure& figure) {
    const auto name = [&](std::string_view end) {
      return fmt::format("{}{}{}", stem, end, suffix);
    };
    at(name(""), help, labels) = figure.value;
    if (figure.low) at(name("_lower"), "The lower end of the 95% interval.", labels) = *figure.low;
    if (figure.high)
      at(name("_upper"), "The upper end of the 95% interval.", labels) = *figure.high;
  }

  /// Every series gets the suite's label, which keeps apart the files of one folder.
  std::string text(const std::string& suite) const {
    const std::string common = label("suite", suite).substr(1);
    std::string out;
    for (const auto& [name, family] : families_) {
      out += fmt::format("# HELP ikbench_{0} {1}\n# TYPE ikbench_{0} gauge\n", name, family.help);
      for (const auto& [labels, value] : family.series)
        out += fmt::format("ikbench_{}{{{}{}}} {}\n", name, common, labels, format_sample(value));
    }
    return out;
  }

 private:
  struct Family {
    std::string help;
    std::map<std::string, double> series;
  };

  std::map<std::string, Family> families_;
};

std::string_view suffix_of(std::string_view base_unit) {
  if (base_unit == unit::kSeconds) return "_seconds";
  if (base_unit == unit::kBytes) return "_bytes";
  if (base_unit == unit::kBandwidth) return "_bytes_per_second";
  if (base_unit == unit::kRate) return "_per_second";
  return base_unit == unit::kRatio ? "_ratio" : "";
}

void add_case(Gauges& gauges, const CaseReport& report) {
  const std::string labels = label("benchmark", report.benchmark) + label("case", report.id);
  gauges.at("case_status", "1 for the status with which the case ended.",
            labels + label("status", name_of(report.status))) = 1;
  if (report.status != Status::Ok) return;
  for (const MetricReport& metric : report.metrics) {
    for (const auto& [statistic, figure] : metric.figures) {
      gauges.set("value", suffix_of(metric.unit), "A statistic of a metric of a case.",
                 labels + label("metric", metric.name) + label("statistic", name_of(statistic)),
                 figure);
    }
  }
}

void add_comparison(Gauges& gauges, const Comparison& comparison) {
  for (const Series& series : comparison.series) {
    if (!series.change) continue;
    gauges.set("change", "_ratio", "The candidate over its baseline, less one.",
               label("benchmark", comparison.benchmark) + label("case", comparison.case_id) +
                   label("metric", series.metric) + label("statistic", name_of(series.statistic)) +
                   label("kind", name_of(comparison.kind)),
               *series.change);
  }
}

}  // namespace

std::string prometheus_report(const JudgedRun& run, const Presentation& /*presentation*/) {
  Gauges gauges;
  gauges.at("run_exit_code", "The exit code of the run: 0 if it passed.") = run.exit_code;
  gauges.at("run_duration_seconds", "How long the run took.") = run.duration.count();
  if (end_time(run)) {
    gauges.at("run_end_timestamp_seconds", "When the run ended, in Unix time.") =
        std::floor(Seconds(run.ended.time_since_epoch()).count());
  }
  for (const GateReport& gate : run.gates) {
    gauges.at("gate_verdict", "How many gates of this name gave the case this verdict.",
              label("gate", gate.name) + label("case", gate.case_id.value_or("")) +
                  label("verdict", name_of(gate.verdict))) += 1;
  }
  for (const CaseReport& report : run.cases) add_case(gauges, report);
  for (const Comparison& comparison : run.comparisons) add_comparison(gauges, comparison);
  return gauges.text(join(run.suites, "+"));
}

}  // namespace ikbench::reporters
