#pragma once

// What every report for people says of a run and its gates, whatever its layout.

#include <optional>
#include <string>
#include <vector>

#include "harness/types/judged_run.h"
#include "reporters/layout.h"

namespace ikbench::reporters {

/// "1 gate failed, 2 passed; 3 cases measured".
std::string count_results(const JudgedRun& run);

/// "in 12.5 s, exit 1".
std::string describe_exit(const JudgedRun& run);

inline constexpr const char* kTimeForPeople = "%F %R UTC";

/// In UTC, as strftime spells it.
std::string spell_time(std::chrono::system_clock::time_point time, const char* format = "%FT%TZ");

/// "2026-03-01T12:00:00Z", unless the run does not say.
std::optional<std::string> end_time(const JudgedRun& run);

Tone tone_of(Verdict verdict);
Tone tone_of(Outcome outcome);
Tone tone_of(const GateReport& gate);

/// Its verdict. Otherwise WARN for a warning that did not pass, and XFAIL or XPASS for a gate that
/// is expected to fail, and does or does not.
std::string_view label_of(const GateReport& gate);
/// It passed or, as expected, failed.
bool is_fine(const GateReport& gate);

/// From 0 for a failure to kLastPrecedence for a pass.
int precedence_of(const GateReport& gate);
inline constexpr int kLastPrecedence = 3;

/// The verdicts of one gate that came out the same way. Never empty.
using GateGroup = std::vector<const GateReport*>;

/// Failures first and passes last.
std::vector<GateGroup> group_gates(const JudgedRun& run);

/// An optional gate that was not run.
bool is_excused(const GateReport& gate);

/// Whether CI should show the gate in red. Nothing is red in a run that exits 0.
bool is_red(const GateReport& gate, const JudgedRun& run);

/// The reason, with the change that was judged if the reason does not give it, and what the gate's
/// `severity`, `expect` and `reason` add.
std::string explain(const GateReport& gate);

}  // namespace ikbench::reporters
