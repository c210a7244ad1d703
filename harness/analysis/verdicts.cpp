#include "harness/analysis/verdicts.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <tuple>

#include "harness/analysis/doubts.h"
#include "harness/analysis/regressions.h"
#include "harness/analysis/siblings.h"
#include "harness/base/text.h"
#include "harness/gates/equality.h"
#include "harness/gates/judge.h"
#include "harness/types/comparison_notes.h"

namespace ikbench::analysis {
namespace {

/// Why the operand has no figure, if it has none.
std::optional<std::string> find_gap(const Check& check, const Operand& operand,
                                    const Binding& binding, const Plan& plan,
                                    const Finished& finished) {
  const std::optional<std::size_t> index = binding[operand.source];
  if (!index) {
    return fmt::format("'{}' has no case to match this one on this machine",
                       check.references[operand.source - 1]);
  }
  const std::string which = operand.source == 0 ? "the case" : plan.cases[*index].id;
  return analysis::find_gap(finished[*index], which, operand.metric, operand.statistic,
                            check.name_of(operand));
}

gates::Judgement judge_figures(const PlannedGate& gate, const Binding& binding, const Plan& plan,
                               const Finished& finished) {
  for (const Operand& operand : gate.check.operands()) {
    if (auto gap = find_gap(gate.check, operand, binding, plan, finished))
      return {Verdict::NotRun, std::move(*gap)};
  }
  const auto metric_of = [&](const Operand& operand) {
    return finished[*binding[operand.source]]->metric(operand.metric);
  };
  const auto figure_of = [&](const Operand& operand) {
    return *metric_of(operand)->figure(operand.statistic);
  };
  const Check check = gates::with_axes(gate.check, plan.cases[*binding.front()].axes);
  gates::Judgement judgement = gates::judge_varying_counts(check, metric_of, gate.uses_intervals)
                                   .value_or(gates::judge(check, figure_of, gate.uses_intervals));
  const CaseReport* own = finished[*binding.front()];
  if (judgement.verdict != Verdict::Pass && own != nullptr && !own->findings.empty()) {
    judgement.reason += "; " + join(own->findings, "; ");
  }
  return judgement;
}

void add_case_note(const CaseReport* report, const std::string& metric, std::string& reason) {
  if (report == nullptr) return;
  const Json& note = lookup(report->effective, kCaseNote);
  if (std::ranges::count(items_of(lookup(note, "metrics")), Json(metric)) > 0 &&
      reason.find(as_text(note, "text")) == std::string::npos)
    reason += "; " + as_text(note, "text");
}

gates::Judgement judge_case(const PlannedGate& gate, const Binding& binding, const Plan& plan,
                            const Finished& finished) {
  gates::Judgement judgement = judge_figures(gate, binding, plan, finished);
  for (const Operand& operand : gate.check.operands()) {
    const std::optional<std::size_t> index = binding[operand.source];
    const CaseReport* source = index ? finished[*index] : nullptr;
    if (auto waiver = find_waiver(source, operand.metric); waiver && gate.if_applicable)
      return {.reason = std::move(*waiver), .is_waived = true};
    for (const std::string& key : {operand.metric, metric_key(operand.metric, operand.statistic)})
      apply_doubts(doubts_about(source, key), judgement.verdict, judgement.reason);
    add_case_note(source, operand.metric, judgement.reason);
  }
  return judgement;
}

/// With `any`, a group fails only if every case does: one that did not run might have passed.
int rank_of(Verdict verdict) {
  constexpr Verdict kRising[] = {Verdict::Fail, Verdict::NotRun, Verdict::Unproven, Verdict::Pass};
  return static_cast<int>(std::ranges::find(kRising, verdict) - kRising);
}

GateReport judge_group(const PlannedGate& gate, const std::vector<Binding>& group, const Plan& plan,
                       const Finished& finished) {
  const auto merit = [](const gates::Judgement& each) {
    return std::tuple(rank_of(each.verdict), each.margin.value_or(each.slack));
  };
  std::optional<gates::Judgement> best;
  const PlannedCase* best_case = nullptr;
  for (const Binding& binding : group) {
    gates::Judgement judgement = judge_case(gate, binding, plan, finished);
    if (best && merit(judgement) <= merit(*best)) continue;
    best = std::move(judgement);
    best_case = &plan.cases[*binding.front()];
  }
  GateReport report = blank_report(gate);
  report.case_id = best_case->id;
  report.verdict = best->verdict;
  report.reason = best->reason;
  report.margin = best->margin;
  report.optional = report.optional || best->is_waived;
  const auto axis = std::ranges::find(best_case->axes, gate.any, &Coordinate::first);
  if (axis != best_case->axes.end() && best->verdict != Verdict::NotRun) {
    report.reason = fmt::format("the best of {} is {}:{}: {}", group.size(), axis->first,
                                axis->second, report.reason);
  }
  return report;
}

std::vector<GateReport> judge_outliers(const PlannedGate& gate, const Plan& plan,
                                       const Finished& finished) {
  Siblings siblings;
  for (const std::vector<Binding>& group : gate.groups) {
    const std::size_t index = *group.front().front();
    std::vector<Coordinate> others = plan.cases[index].axes;
    std::erase_if(others,
                  [&](const Coordinate& axis) { return axis.first == gate.outlier->across; });
    GateReport verdict = blank_report(gate);
    verdict.case_id = plan.cases[index].id;
    siblings.add(gate, finished[index], case_id("", others), std::move(verdict));
  }
  return std::move(siblings).judge();
}

}  // namespace

Applying apply_condition(const PlannedGate& gate, const Plan& plan, const Finished& finished) {
  Applying applying{gate};
  if (!gate.condition) return applying;
  const PlannedGate test{.check = gate.condition->check, .uses_intervals = gate.uses_intervals};
  std::set<std::size_t> ruled_out;
  for (const Binding& binding : gate.condition->bindings) {
    const gates::Judgement judgement = judge_case(test, binding, plan, finished);
    if (judgement.verdict == Verdict::Fail) {
      ruled_out.insert(*binding.front());
    } else if (judgement.verdict != Verdict::Pass) {
      applying.undecided[plan.cases[*binding.front()].id] = judgement;
    }
  }
  for (std::vector<Binding>& group : applying.gate.groups)
    std::erase_if(group,
                  [&](const Binding& binding) { return ruled_out.contains(*binding.front()); });
  applying.deselected =
      std::erase_if(applying.gate.groups, [](const auto& group) { return group.empty(); });
  return applying;
}

void Applying::qualify(GateReport& report) const {
  const auto found = undecided.find(report.case_id.value_or(""));
  // A pass holds whether or not the gate applies.
  if (found == undecided.end() ||
      report.verdict != (report.consequence.expects_failure ? Verdict::Pass : Verdict::Fail))
    return;
  report.verdict = found->second.verdict;
  report.reason += fmt::format("; but it is not known whether `if: {}` holds: {}",
                               gate.condition->text, found->second.reason);
}

Gated gated_in(const Plan& plan) {
  Gated gated;
  for (const PlannedGate& gate : plan.gates) {
    if (gate.outlier) gated.emplace(gate.benchmark, gate.outlier->metric, gate.outlier->statistic);
    if (gate.regression)
      gated.emplace(gate.benchmark, gate.regression->metric, gate.regression->statistic);
    for (const Operand& operand : gate.check.operands())
      gated.emplace(gate.benchmark, operand.metric, operand.statistic);
  }
  return gated;
}

GateReport blank_report(const PlannedGate& gate) {
  return {.name = gate.name,
          .optional = gate.optional,
          .text = gate.text,
          .position = gate.position,
          .consequence = gate.consequence};
}

std::optional<std::string> find_gap(const CaseReport* report, const std::string& which,
                                    const std::string& name, Statistic statistic,
                                    const std::string& shown) {
  if (report == nullptr) return which + " did not finish";
  if (report->status != Status::Ok) {
    return fmt::format("{} {}: {}", which, describe_end(report->status), report->reason);
  }
  const MetricReport* metric = report->metric(name);
  if (metric != nullptr && metric->figure(statistic) != nullptr) return std::nullopt;
  return fmt::format("{} is missing: {}", shown,
                     metric != nullptr && !metric->missing.empty() ? metric->missing
                                                                   : "this case does not give it");
}

std::vector<GateReport> judge_gates(const Plan& plan, JudgedRun& run) {
  const std::vector<CaseReport>& cases = run.cases;
  const RegressionJudge regressions(plan, run);
  Finished finished(plan.cases.size());
  for (const CaseReport& report : cases) finished.at(report.index) = &report;

  std::vector<GateReport> reports;
  for (const PlannedGate& planned : plan.gates) {
    // Only a fleet can judge it.
    if (planned.outlier && planned.outlier->across == kNodeAxis) continue;
    const Applying applying = apply_condition(planned, plan, finished);
    const PlannedGate& gate = applying.gate;
    const std::size_t first = reports.size();
    run.deselected += applying.deselected;
    if (gate.outlier) {
      std::ranges::move(judge_outliers(gate, plan, finished), std::back_inserter(reports));
    } else if (gate.regression) {
      regressions.judge(gate, blank_report(gate), reports);
    } else {
      for (const std::vector<Binding>& group : gate.groups)
        reports.push_back(judge_group(gate, group, plan, finished));
    }
    for (GateReport& report : std::span(reports).subspan(first)) applying.qualify(report);
    for (const std::string& wanted : gate.absent) {
      reports.emplace_back(blank_report(gate)).reason =
          fmt::format("benchmark '{}' does not have {} on this machine", gate.benchmark, wanted);
    }
  }
  for (const CaseReport& report : cases) {
    for (const CheckResult& check : report.checks) {
      const bool hollow = report.status != Status::Ok && check.verdict == Verdict::Pass;
      reports.push_back(
          {.name = check.name,
           .case_id = report.id,
           .verdict = hollow ? Verdict::NotRun : check.verdict,
           .reason = hollow ? "the case ended in error: " + report.reason : check.reason});
    }
  }
  return reports;
}

}  // namespace ikbench::analysis
