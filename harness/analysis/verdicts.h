#pragma once

#include <vector>

#include "harness/core/judged_run.h"
#include "harness/core/plan.h"

namespace ikbench::analysis {

/// The plan's gates on the cases that finished, then those cases' own checks.
std::vector<GateReport> judge_gates(const Plan& plan, const JudgedRun& run);

}  // namespace ikbench::analysis
