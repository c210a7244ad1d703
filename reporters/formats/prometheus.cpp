// Prometheus's text format, for node_exporter's textfile collector, which discards a whole file for
// one timestamp or bad line. A family is named for a unit and a metric's name is a label, so that
// no name from a suite can break Prometheus's rules for names.

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "harness/base/text.h"
#include "reporters/changes.h"
#include "reporters/reporters.h"
#include "reporters/summary.h"

namespace ikbench::reporters {
namespace {

constexpr const char* kExitCode = "run_exit_code";
constexpr const char* kExitCodeHelp = "The exit code of the run: 0 if it passed.";

std::string label(std::string_view name, std::string_view value) {
  return fmt::format(",{}=\"{}\"", name,
                     replace_all(replace_all(printable(value), "\\", "\\\\"), "\"", "\\\""));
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

  /// Every series gets the `shared` labels, which keep apart the files of one folder.
  std::string text(const std::string& shared) const {
    const std::string common = shared.substr(1);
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
  if (base_unit == unit::kFlops) return "_flops";
  if (base_unit == unit::kWatts) return "_watts";
  if (base_unit == unit::kJoules) return "_joules";
  if (base_unit == unit::kCelsius) return "_celsius";
  return base_unit == unit::kRatio ? "_ratio" : "";
}

/// In a fleet `case` starts with the node, as in other formats, and `case_id` is the same on all.
std::string case_labels(const std::string& node, const std::optional<std::string>& id) {
  if (node.empty()) return label("case", id.value_or(""));
  return label(kNodeAxis, node) + label("case", id ? node + ": " + *id : node) +
         label("case_id", id.value_or(""));
}

double unix_time(std::chrono::system_clock::time_point time) {
  return std::floor(Seconds(time.time_since_epoch()).count());
}

void add_node(Gauges& gauges, const NodeReport& node) {
  const std::string labels = label(kNodeAxis, node.name);
  gauges.at("node_verdict", "1 for the node's verdict.",
            labels + label("verdict", name_of(node.outcome))) = 1;
  gauges.at("node_bad", "1 if the node is at fault, and else 0.", labels) = node.is_bad ? 1 : 0;
  if (node.run) {
    gauges.at("node_end_timestamp_seconds", "How recent the node's figures are, in Unix time.",
              labels) = unix_time(node.ended);
  }
}

void add_case(Gauges& gauges, const CaseReport& report, const CaseNotes& notes) {
  const std::string labels =
      label("benchmark", report.benchmark) + case_labels(report.node, report.id);
  gauges.at("case_status", "1 for the status with which the case ended.",
            labels + label("status", name_of(report.status))) = 1;
  if (report.status != Status::Ok) return;
  if (notes.is_compared_with_itself(report.id))
    gauges.at("compared_with_itself", "1 if the case's code was compared with itself.", labels) = 1;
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
  gauges.at(kExitCode, kExitCodeHelp) = run.exit_code;
  gauges.at("run_duration_seconds", "How long the run took.") = run.duration.count();
  if (end_time(run)) {
    // Alerts go by its age, which resuming must not renew.
    gauges.at("run_end_timestamp_seconds", "When the run ended, in Unix time.") =
        unix_time(run.ended - run.paused);
  }
  for (const GateReport& gate : run.gates) {
    gauges.at("gate_verdict", "How many gates of this name gave the case this verdict.",
              label("gate", gate.name) + case_labels(gate.node, gate.case_id) +
                  label("verdict", gate.effect() == Verdict::Fail ? "FAIL" : label_of(gate))) += 1;
  }
  const CaseNotes notes(run);
  for (const CaseReport& report : run.cases) add_case(gauges, report, notes);
  for (const Comparison& comparison : run.comparisons) add_comparison(gauges, comparison);
  for (const NodeReport& node : run.nodes) add_node(gauges, node);
  const auto own = run.labels.find(kNodeAxis);
  return gauges.text(label("suite", join(run.suites, "+")) +
                     (own == run.labels.end() ? "" : label(kNodeAxis, own->second)));
}

std::string prometheus_exit_code(const std::string& earlier, int exit_code) {
  const std::string start = fmt::format("ikbench_{}{{", kExitCode);
  for (const std::string& line : split(earlier, '\n')) {
    const std::size_t end = line.rfind('}');
    if (!line.starts_with(start) || end == std::string::npos) continue;
    Gauges gauges;
    gauges.at(kExitCode, kExitCodeHelp) = exit_code;
    return gauges.text("," + line.substr(start.size(), end - start.size()));
  }
  return "";
}

}  // namespace ikbench::reporters
