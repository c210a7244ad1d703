#include "harness/analysis/noise.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "harness/stats/change.h"
#include "harness/stats/student_t.h"

namespace ikbench::analysis {
namespace {

constexpr Seconds kPairedBudget{5};
/// The normal distribution's 90th percentile.
constexpr double kNineInTen = 1.2815515655446004;

class NoisePlanner {
 public:
  explicit NoisePlanner(const Plan& plan) : plan_(plan), result_(plan) {
    result_.benchmarks.clear();
    result_.cases.clear();
    result_.gates.clear();
    result_.left_out.clear();
  }

  /// Each part has benchmarks of its own, which gives it fresh workers.
  void add_part(const std::string& axis, const std::vector<std::string>& values) {
    const bool paired = values.size() > 1;
    const std::size_t first_benchmark = result_.benchmarks.size();
    for (const PlannedBenchmark& benchmark : plan_.benchmarks)
      result_.benchmarks.emplace_back(benchmark).variants =
          paired ? values : std::vector<std::string>();
    for (const PlannedCase& original : plan_.cases) {
      const PlannedBenchmark& benchmark = plan_.benchmarks[original.benchmark];
      if (!benchmark.variants.empty() && variant_of(original) != benchmark.variants.front())
        continue;
      for (const std::string& value : values) {
        PlannedCase& planned = result_.cases.emplace_back(original);
        planned.benchmark += first_benchmark;
        if (!benchmark.variants.empty()) {
          planned.axes.pop_back();
          planned.id.erase(planned.id.rfind('/'));
        }
        planned.axes.emplace_back(axis, value);
        planned.id += "/" + axis + ":" + value;
        if (!paired) continue;
        planned.sampling.whole_budget = true;
        if (benchmark.variants.empty()) planned.sampling.samples.reset();
        if (benchmark.variants.empty() || !planned.sampling.budget)
          planned.sampling.budget = kPairedBudget;
      }
      if (paired) copy_gates(benchmark.name);
    }
  }

  Plan take() { return std::move(result_); }

 private:
  /// They tell the runner which statistics to pair.
  void copy_gates(const std::string& benchmark) {
    const std::size_t last = result_.cases.size() - 1;
    for (const PlannedGate& gate : plan_.gates) {
      if (!gate.regression || gate.benchmark != benchmark) continue;
      result_.gates.push_back({.name = gate.name,
                               .benchmark = benchmark,
                               .text = gate.text,
                               .position = gate.position,
                               .regression = gate.regression,
                               .groups = {{{last, last - 1}}}});
    }
  }

  const Plan& plan_;
  Plan result_;
};

std::string without_last_axis(const std::string& id) {
  return id.substr(0, id.rfind('/'));
}

void add_stored(Noise& noise, const std::vector<double>& runs, stats::Worse worse) {
  if (runs.size() < 2 || std::ranges::min(runs) <= 0) return;
  const auto n = static_cast<double>(runs.size());
  double sum = 0;
  double squares = 0;
  for (const double value : runs) {
    sum += std::log(value / runs.front());
    squares += std::pow(std::log(value / runs.front()), 2);
  }
  const double deviation = std::sqrt(std::max(0.0, squares - sum * sum / n) / (n - 1));
  const double t = stats::t_critical(runs.size() - 1);
  noise.between_runs = std::expm1(t * deviation * std::numbers::sqrt2);
  const auto tolerance = [&](double spread) {
    const double reach = (t + kNineInTen) * deviation * spread;
    return worse == stats::Worse::Up ? std::expm1(reach) : 0 - std::expm1(-reach);
  };
  // A gate adds `noise` to the change as it is, so it counts in full in either direction.
  const double one_run =
      *noise.between_runs + std::expm1(kNineInTen * deviation * std::numbers::sqrt2);
  if (worse == stats::Worse::Up || one_run < 1) noise.one_run_tolerance = one_run;
  noise.history_tolerance = tolerance(std::sqrt(1 + 1 / n));
}

}  // namespace

Plan plan_for_noise(const Plan& plan, std::size_t rounds) {
  NoisePlanner planner(plan);
  for (std::size_t round = 1; round <= rounds; ++round) {
    planner.add_part("round", {std::to_string(round)});
    // In the middle, to spread the rounds over more time.
    if (round == rounds / 2) planner.add_part(kVariantAxis, {"first", "again"});
  }
  return planner.take();
}

std::vector<Noise> read_noise(const records::StoredRun& stored) {
  std::map<std::string, std::vector<const CaseReport*>> rounds;
  std::map<std::string, const CaseReport*> by_id;
  for (const CaseReport& report : stored.run.cases) {
    by_id[report.id] = &report;
    if (report.axes.back().first == "round")
      rounds[without_last_axis(report.id)].push_back(&report);
  }
  std::multimap<std::string, std::string> gated;
  for (const PlannedGate& gate : stored.plan.gates) {
    gated.emplace(stored.plan.cases[*gate.groups.front().front().front()].id,
                  metric_key(gate.regression->metric, gate.regression->statistic));
  }
  std::vector<Noise> rows;
  for (const Comparison& comparison : stored.run.comparisons) {
    const std::string id = without_last_axis(comparison.case_id);
    const auto [first, last] = gated.equal_range(comparison.case_id);
    const MetricReport* main = by_id.at(comparison.case_id)->main_metric();
    const std::size_t before = rows.size();
    for (const Series& series : comparison.series) {
      const auto names_it = [&](const auto& gate) { return gate.second == series.name(); };
      if (first != last ? std::none_of(first, last, names_it)
                        : main == nullptr || main->name != series.name())
        continue;
      Noise& noise = rows.emplace_back(Noise{id, series.name(), "", series.baseline.size()});
      const auto worse = series.better == Better::Higher ? stats::Worse::Down : stats::Worse::Up;
      noise.paired_tolerance =
          stats::tolerance_that_passes(series.baseline, series.candidate, worse);
      std::vector<double> values;
      for (const CaseReport* report : rounds[id]) {
        const MetricReport* metric = report->metric(series.metric);
        if (report->status == Status::Ok && metric != nullptr &&
            metric->figure(series.statistic) != nullptr)
          values.push_back(metric->figure(series.statistic)->value);
      }
      add_stored(noise, values, worse);
    }
    if (rows.size() == before) {
      rows.push_back({id, "",
                      comparison.reason.empty() ? "it has no metric with a better direction"
                                                : comparison.reason});
    }
  }
  return rows;
}

}  // namespace ikbench::analysis
