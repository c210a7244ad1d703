#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "harness/types/judged_run.h"
#include "harness/types/plan.h"

namespace ikbench::analysis {

/// Judges regression gates by a run's comparisons.
class RegressionJudge {
 public:
  RegressionJudge(const Plan& plan, const JudgedRun& run);

  /// `blank` has what all the gate's verdicts share. A new case gets none, unless all are new.
  void judge(const PlannedGate& gate, const GateReport& blank,
             std::vector<GateReport>& reports) const;

 private:
  void judge_case(const PlannedGate& gate, const CaseReport* report, const Comparison* comparison,
                  GateReport& verdict) const;

  const Plan& plan_;
  const JudgedRun& run_;
  std::size_t gated_;
  bool all_new_ = true;
  std::unordered_map<std::string_view, const Comparison*> comparisons_;
  std::unordered_map<std::size_t, const CaseReport*> cases_;
};

}  // namespace ikbench::analysis
