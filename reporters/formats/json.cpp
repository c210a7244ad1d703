#include "harness/types/comparison_notes.h"
#include "reporters/changes.h"
#include "reporters/formats/json_text.h"
#include "reporters/nodes.h"
#include "reporters/reporters.h"
#include "reporters/summary.h"

namespace ikbench::reporters {
namespace {

using List = Value::List;
using Map = Value::Map;

Value interval_of(const Figure& figure) {
  return figure.has_interval ? Value(List{figure.low, figure.high}) : Value();
}

Value metrics_of(const CaseReport& report) {
  Map metrics;
  for (const MetricReport& metric : report.metrics) {
    if (metric.figures.empty()) {
      metrics.emplace_back(metric.name, Map{{"value", nullptr},
                                            {"unit", metric.unit},
                                            {"n", nullptr},
                                            {"ci95", nullptr},
                                            {"reason", metric.missing}});
    }
    for (const auto& [statistic, figure] : metric.figures) {
      Map entry{{"value", figure.value},
                {"unit", metric.unit},
                {"n", figure.n},
                {"ci95", interval_of(figure)}};
      if (!metric.label.empty()) entry.emplace_back("label", metric.label);
      metrics.emplace_back(metric_key(metric.name, statistic), std::move(entry));
    }
  }
  return metrics;
}

Value describe(const CaseReport& report) {
  Value entry = Map{{"id", report.id},
                    {"status", name_of(report.status)},
                    {"reason", text_or_null(report.reason)},
                    {"evidence_id", report.evidence_id},
                    {"benchmark", report.benchmark},
                    {"workload", report.workload},
                    {"axes", Map(report.axes.begin(), report.axes.end())},
                    {"subject", text_or_null(report.subject)},
                    {"duration", report.duration.count()},
                    {"limitations", report.limitations},
                    {"findings", report.findings}};
  if (!report.node.empty()) entry.set("node", report.node);
  entry.set("metrics", metrics_of(report));
  return entry;
}

Value describe(const Comparison& comparison) {
  Map metrics;
  for (const Series& series : comparison.series) {
    const std::optional<Figure>& change = series.change;
    metrics.emplace_back(series.name(), Map{{"unit", series.unit},
                                            {"better", name_of(series.better)},
                                            {"baseline", baseline_of(series)},
                                            {"candidate", median_of(series.candidate)},
                                            {"change", change ? change->value : Value()},
                                            {"ci95", change ? interval_of(*change) : Value()},
                                            {"n", series.baseline.size()}});
  }
  Value entry = Map{{"case", comparison.case_id},
                    {"kind", name_of(comparison.kind)},
                    {"baseline", text_or_null(comparison.baseline)},
                    {"reason", text_or_null(comparison.reason)},
                    {"differences", comparison.differences},
                    {"evidence_id", comparison.evidence_id}};
  if (const auto notes = notes_of(comparison); !notes.empty()) entry.set("notes", notes);
  entry.set("metrics", std::move(metrics));
  return entry;
}

Value describe(const GateReport& gate) {
  const SourcePosition& at = gate.position;
  Value entry = Map{
      {"name", gate.name},
      {"case", gate.case_id},
      {"verdict", name_of(gate.verdict)},
      {"reason", gate.reason},
      {"check", text_or_null(gate.text)},
      {"margin", gate.margin},
      {"change", gate.change
                     ? Map{{"value", gate.change->value}, {"ci95", interval_of(*gate.change)}}
                     : Value()},
      {"optional", gate.optional},
      {"source",
       at.line == 0 ? Value() : Map{{"file", at.file}, {"line", at.line}, {"column", at.column}}}};
  if (!gate.node.empty()) entry.set("node", gate.node);
  return entry;
}

Value describe(const NodeReport& node) {
  return Map{{"name", node.name},
             {"verdict", name_of(node.outcome)},
             {"missing", node.is_missing},
             {"reason", text_or_null(node.reason)},
             {"run", node.run},
             {"machine", text_or_null(node.machine)},
             {"ended", node.run ? Value(spell_time(node.ended)) : Value()},
             {"since", node.first_failures}};
}

}  // namespace

std::string json_report(const JudgedRun& run, const Presentation& /*presentation*/) {
  Map heading{{"schema", "ikbench.run.v1"},
              {"run", run.id},
              {"verdict", name_of(run.outcome)},
              {"exit_code", run.exit_code},
              {"suites", run.suites},
              {"labels", Map(run.labels.begin(), run.labels.end())},
              {"machine", run.machine},
              {"duration", run.duration.count()},
              {"ended", end_time(run)},
              {"unfinished", run.unfinished},
              {"deselected", run.deselected},
              {"limitations", run.limitations},
              {"faults", run.faults}};
  if (!run.nodes.empty()) heading.emplace_back("bad_nodes", bad_nodes(run));
  JsonText report(std::move(heading), 1500 * run.cases.size() + 800 * run.gates.size());
  const auto described = [](const auto& each) { return describe(each); };
  if (!run.nodes.empty()) report.add_list("nodes", run.nodes, described);
  report.add_list("cases", run.cases, described);
  report.add_list("comparisons", run.comparisons, described);
  report.add_list("gates", run.gates, described);
  return std::move(report).text();
}

}  // namespace ikbench::reporters
