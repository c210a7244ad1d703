#pragma once

#include <vector>

#include "harness/evidence/record.h"
#include "harness/types/judged_run.h"

namespace ikbench::records {

/// The `gates` records of a run: one, or several if one would be past a record's limit.
std::vector<evidence::Draft> draft_gates(const JudgedRun& run);

/// The verdicts in one such record.
std::vector<GateReport> read_gates(const Json& record);

}  // namespace ikbench::records
