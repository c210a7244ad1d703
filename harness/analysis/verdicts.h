#pragma once

#include <set>
#include <tuple>
#include <vector>

#include "harness/gates/judge.h"
#include "harness/types/judged_run.h"
#include "harness/types/plan.h"

namespace ikbench::analysis {

/// The plan's gates on the cases that finished, then those cases' own checks. Adds to the run's
/// `deselected` those whose `if` turns out false.
std::vector<GateReport> judge_gates(const Plan& plan, JudgedRun& run);

/// By place in the plan; nullptr for a case that did not finish.
using Finished = std::vector<const CaseReport*>;

/// A gate without the cases for which its `if` is false.
struct Applying {
  PlannedGate gate;
  std::size_t deselected = 0;
  /// By case id, where the `if` is neither true nor false.
  std::map<std::string, gates::Judgement> undecided;

  /// Such a case cannot fail.
  void qualify(GateReport& report) const;
};

Applying apply_condition(const PlannedGate& gate, const Plan& plan, const Finished& finished);

/// NOT RUN, with no case and no reason yet.
GateReport blank_report(const PlannedGate& gate);

/// Why a case has no such figure, if it has none. `report` is null if it did not finish. The
/// message calls the case `which`, and the figure `shown`.
std::optional<std::string> find_gap(const CaseReport* report, const std::string& which,
                                    const std::string& name, Statistic statistic,
                                    const std::string& shown);

/// The statistics that gates judge, by benchmark and metric.
using Gated = std::set<std::tuple<std::string, std::string, Statistic>>;
Gated gated_in(const Plan& plan);

}  // namespace ikbench::analysis
