#pragma once

// What every report for people says of a run and its gates, whatever its layout.

#include <optional>
#include <string>
#include <vector>

#include "harness/core/judged_run.h"

namespace ikbench::reporters {

/// "1 gate failed, 2 passed; 3 cases measured".
std::string count_results(const JudgedRun& run);

/// "in 12.5 s, exit 1".
std::string describe_exit(const JudgedRun& run);

/// "2026-03-01T12:00:00Z", unless the run does not say.
std::optional<std::string> end_time(const JudgedRun& run);

/// The verdicts of one gate that came out the same way. Never empty.
using GateGroup = std::vector<const GateReport*>;

/// Failures first and passes last.
std::vector<GateGroup> group_gates(const JudgedRun& run);

/// An optional gate that was not run.
bool is_excused(const GateReport& gate);

/// Whether CI should show the gate in red. Nothing is red in a run that exits 0.
bool is_red(const GateReport& gate, const JudgedRun& run);

/// The reason, with the change that was judged if the reason does not give it.
std::string explain(const GateReport& gate);

}  // namespace ikbench::reporters
