#pragma once

#include "harness/core/judged_run.h"
#include "harness/core/plan.h"
#include "harness/core/value.h"

namespace ikbench::analysis {

/// Reads a case's record. Throws std::exception if it is not one of this plan.
CaseReport read_case(const Value& record, const Plan& plan);

}  // namespace ikbench::analysis
