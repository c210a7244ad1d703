#include "harness/app/compare.h"

#include <fmt/format.h>
#include <algorithm>
#include "harness/analysis/outcome.h"
#include "harness/app/foreign_runs.h"
#include "harness/app/option_values.h"
#include "harness/app/recorded_run.h"
#include "harness/app/references.h"
#include "harness/base/mistake.h"
#include "harness/base/text.h"
#include "harness/gates/regression.h"

namespace ikbench::app {
namespace {

constexpr double kDefaultTolerance = 0.03;

/// By the name that a gate would use, all that the case could be compared on.
std::map<std::string, Regression> comparable_in(const CaseReport& report) {
  std::map<std::string, Regression> found;
  for (const MetricReport& metric : report.metrics) {
    if (metric.better == Better::Neither) continue;
    found[metric.name] = {metric.name, Statistic::Median, metric.better};
    for (const auto& [statistic, figure] : metric.figures)
      found[metric_key(metric.name, statistic)] = {metric.name, statistic, metric.better};
  }
  return found;
}

/// A gate for each benchmark, on each of `metrics` that it has, or else on its main one.
std::vector<PlannedGate> gates_on(const std::vector<std::string>& metrics,
                                  const records::StoredRun& stored) {
  std::map<std::pair<std::size_t, std::string>, Regression> wanted;
  std::set<std::string> names;
  for (const CaseReport& report : stored.run.cases) {
    const std::size_t benchmark = stored.plan.cases[report.index].benchmark;
    const MetricReport* main = report.main_metric();
    for (const auto& [name, regression] : comparable_in(report)) {
      names.insert(name);
      if (metrics.empty() ? main != nullptr && main->name == name
                          : std::ranges::count(metrics, name) > 0)
        wanted.emplace(std::pair(benchmark, name), regression);
    }
  }
  for (const std::string& metric : metrics) {
    if (!names.contains(metric)) {
      throw Mistake(fmt::format("no case has a metric '{}' to compare", metric),
                    suggest(metric, {names.begin(), names.end()}));
    }
  }
  std::vector<PlannedGate> gates;
  for (auto& [key, regression] : wanted) {
    regression.tolerance = kDefaultTolerance;
    PlannedGate& gate = gates.emplace_back(
        PlannedGate{.benchmark = stored.plan.benchmarks[key.first].name, .regression = regression});
    for (std::size_t index = 0; index < stored.plan.cases.size(); ++index) {
      if (stored.plan.cases[index].benchmark == key.first) gate.groups.push_back({{index}});
    }
  }
  return gates;
}

/// Leaves the candidate with its own gates against a stored baseline or, if it has none or
/// --metric is given, with new ones.
void choose_gates(records::StoredRun& stored, const CompareOptions& options) {
  const auto share = [](const char* option, const std::optional<std::string>& text) {
    return text ? std::optional(read_share(option, *text)) : std::nullopt;
  };
  const std::optional<double> tolerance = share("--tolerance", options.tolerance);
  const std::optional<double> noise = share("--noise", options.noise);
  Plan& plan = stored.plan;
  std::erase_if(plan.gates, [](const PlannedGate& gate) {
    return !gate.regression || gate.groups.empty() || gate.groups.front().front().size() > 1;
  });
  if (plan.gates.empty() || !options.metrics.empty())
    plan.gates = gates_on(options.metrics, stored);
  if (plan.gates.empty()) {
    const CaseReport* failed = find_in(stored.run.cases, Status::Error, &CaseReport::status);
    throw Mistake(options.candidate + " measured nothing that can be compared" +
                      (failed != nullptr ? ": " + failed->reason : ""),
                  "give another run");
  }
  for (PlannedGate& gate : plan.gates) {
    Regression& regression = *gate.regression;
    regression.tolerance = tolerance.value_or(regression.tolerance);
    if (regression.better == Better::Higher && regression.tolerance >= 1)
      throw Mistake(regression.metric + " cannot fall by 100% or more, so the gate could not fail",
                    "give a --tolerance under 100%");
    if (noise) regression.noise = noise;
    if (gate.name == gate.text) gate.name = gates::describe(regression);
    gate.text = gates::describe(regression);
  }
  // Here a variant is compared with its own earlier result, as any case is.
  for (PlannedBenchmark& benchmark : plan.benchmarks) benchmark.variants.clear();
  for (CaseReport& report : stored.run.cases) report.checks.clear();
  stored.run.comparisons.clear();
  stored.run.deselected = 0;
}

}  // namespace

Judgement compare(const CompareOptions& options, const Registry& registry, Observer& observer) {
  const References references(evidence::runs_folder(options.runs_dir).lexically_normal(), observer);
  const analysis::KnownParameters known = known_parameters(registry);
  std::optional<records::StoredRun> own;
  std::optional<records::StoredRun> file;
  if (auto foreign = read_foreign_runs(options.baseline, options.candidate, references)) {
    file = std::move(foreign->baseline);
    own = std::move(foreign->candidate);
  }
  if (!own) {
    const auto [archive, manifest] = references.find_run(options.candidate);
    own = records::read_run(archive, manifest);
  }
  analysis::Baseline baseline = file ? analysis::Baseline{options.baseline, {*file}}
                                     : references.load_baseline({options.baseline}, *own, known);
  if (file) {
    own->run.limitations.insert(own->run.limitations.begin(), file->run.limitations.front());
  }
  // A history that held the candidate would lean towards it.
  const std::size_t itself = std::erase_if(baseline.runs, [&](const records::StoredRun& each) {
    return file ? std::filesystem::equivalent(options.baseline, options.candidate)
                : each.run.id == own->run.id;
  });
  if (itself > 0 && baseline.runs.empty())
    throw Mistake("BASE and NEW are the same run", "give an earlier run as BASE");
  choose_gates(*own, options);

  evidence::Store store = open_store(options, evidence::Redactor());
  observer.accepted();
  records::Journal journal(store);
  for (const Comparison& each : analysis::compare_with(baseline, *own, known))
    record_comparison(journal, each, own->run);
  record_verdicts(journal, *own);
  own->run.faults = journal.faults();
  analysis::conclude(own->run, std::nullopt, options.allow_unproven);
  return {std::move(own->run), references.store()};
}

}  // namespace ikbench::app
