#pragma once

// Gathers the cases that outlier gates set against each other, and judges them.

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "harness/types/judged_run.h"

namespace ikbench::analysis {

class Siblings {
 public:
  /// `report` is null for a case that did not finish. `kin` must be equal for two cases to be
  /// siblings, as must their hardware. `verdict` has the gate's name and the case's id.
  void add(const PlannedGate& gate, const CaseReport* report, const std::string& kin,
           GateReport verdict);

  /// In the order in which they were added.
  std::vector<GateReport> judge() &&;

 private:
  struct Family {
    Outlier outlier;
    std::string unit;
    std::vector<double> values;
    /// In `verdicts_`, whose reasons meanwhile hold their cases' findings.
    std::vector<std::size_t> places;
  };

  void judge(const Family& family);

  /// By all else that must be equal, and then by the model of GPU.
  std::map<std::string, std::map<std::string, Family>> clans_;
  std::vector<GateReport> verdicts_;
  /// By place in `verdicts_`, for the few that have any.
  std::map<std::size_t, std::vector<Doubt>> doubts_;
};

}  // namespace ikbench::analysis
