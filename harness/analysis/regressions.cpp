#include "harness/analysis/regressions.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/analysis/doubts.h"
#include "harness/analysis/verdicts.h"
#include "harness/base/text.h"
#include "harness/gates/regression.h"
#include "harness/types/comparison_notes.h"

namespace ikbench::analysis {
namespace {

using Kind = Comparison::Kind;

/// Whether `where` allows a baseline's case, as far as its axes tell.
bool selects(const PlannedGate& gate, const Comparison& lost) {
  return std::ranges::all_of(
      restore_axes(lookup(lost.method, "axes")), [&](const Coordinate& coordinate) {
        return std::ranges::count(gate.where, coordinate.first, &Coordinate::first) == 0 ||
               std::ranges::count(gate.where, coordinate) > 0;
      });
}

}  // namespace

RegressionJudge::RegressionJudge(const Plan& plan, const JudgedRun& run)
    : plan_(plan), run_(run), gated_(plan.gated_comparisons()) {
  for (const Comparison& comparison : run.comparisons)
    comparisons_[comparison.case_id] = &comparison;
  for (const CaseReport& report : run.cases) cases_[report.index] = &report;
  for (const PlannedGate& gate : plan.gates) {
    for (const std::vector<Binding>& group : gate.groups) {
      if (!gate.regression) continue;
      const auto found = comparisons_.find(plan.cases[*group.front().front()].id);
      if (found == comparisons_.end() || found->second->kind != Kind::New) all_new_ = false;
    }
  }
}

void RegressionJudge::judge(const PlannedGate& gate, const GateReport& blank,
                            std::vector<GateReport>& reports) const {
  const auto add = [&](const std::string& id) -> GateReport& {
    GateReport& report = reports.emplace_back(blank);
    report.case_id = id;
    return report;
  };
  for (const std::vector<Binding>& group : gate.groups) {
    const std::size_t index = *group.front().front();
    const auto compared = comparisons_.find(plan_.cases[index].id);
    const Comparison* comparison = compared == comparisons_.end() ? nullptr : compared->second;
    if (comparison != nullptr && comparison->kind == Kind::New) {
      if (all_new_)
        add(comparison->case_id).reason = "every gated case is new, so nothing was compared";
      continue;
    }
    const auto finished = cases_.find(index);
    judge_case(gate, finished == cases_.end() ? nullptr : finished->second, comparison,
               add(plan_.cases[index].id));
  }
  for (const std::string& id : gate.lost)
    add(id).reason = "the first variant has this case, and this one does not";
  for (const Comparison& each : run_.comparisons) {
    if (each.kind == Kind::Lost && each.benchmark == gate.benchmark && !gate.groups.empty() &&
        selects(gate, each)) {
      add(each.case_id).reason = each.reason;
    }
  }
}

void RegressionJudge::judge_case(const PlannedGate& gate, const CaseReport* report,
                                 const Comparison* comparison, GateReport& verdict) const {
  const Regression& regression = *gate.regression;
  const std::string name = metric_key(regression.metric, regression.statistic);
  const Series* series =
      comparison != nullptr ? comparison->find(regression.metric, regression.statistic) : nullptr;
  const std::optional<std::string> gap =
      find_gap(report, "the case", regression.metric, regression.statistic, name);
  const bool has_run = report != nullptr && report->status == Status::Ok;
  if (auto waiver = find_waiver(report, regression.metric); waiver && gate.if_applicable) {
    verdict.reason = std::move(*waiver);
    verdict.optional = true;
  } else if (has_run && comparison == nullptr) {
    verdict.reason =
        "there is no baseline: give --baseline or --against, or the benchmark `variants`";
  } else if (has_run && comparison->kind == Kind::Inapplicable) {
    verdict.reason = comparison->reason;
  } else if (gap) {
    verdict.reason = *gap;
  } else if (series == nullptr) {
    verdict.reason = fmt::format("the baseline does not have {}", name);
  } else {
    gates::Judgement judgement =
        gates::judge(regression, *series, comparison->kind, gated_, gate.uses_intervals);
    verdict.verdict = judgement.verdict;
    verdict.reason = std::move(judgement.reason);
    verdict.margin = judgement.margin;
    verdict.change = judgement.change;
    verdict.tolerance =
        regression.better == Better::Higher ? -regression.tolerance : regression.tolerance;
    if (verdict.verdict == Verdict::Unproven && regression.statistic == Statistic::Median &&
        lookup(comparison->method, kCouldRunTogether) == true &&
        dimension_of(series->unit).seconds != 0)
      verdict.reason +=
          "; the work keeps one CPU busy, so `pairing: together` with `metric: cpu_time` may "
          "settle it";
    for (const std::string& key : {regression.metric, name})
      apply_doubts(doubts_about(report, key), verdict.verdict, verdict.reason);
    for (const std::string& note : notes_of(*comparison, regression.metric)) {
      verdict.reason += "; " + note;
      // People write equal variants to measure noise, but nobody means that by --against.
      if (!plan_.revision || plan_.revision->against.empty() ||
          !contains(note, kComparedWithItself))
        continue;
      if (verdict.verdict != Verdict::Fail) verdict.verdict = Verdict::NotRun;
      verdict.reason +=
          "; a relative path, as in `env: {PYTHONPATH: src}`, leads each commit to its own code";
    }
  }
}

}  // namespace ikbench::analysis
