#pragma once

#include <optional>

#include "harness/types/judged_run.h"

namespace ikbench::analysis {

/// What a run's cases and gates add up to.
struct Tally {
  bool fails = false;
  bool errs = false;
  bool lacks = false;
  bool doubts = false;
  bool measured = false;

  void add(const CaseReport& report);
  void add(const GateReport& gate);
  Outcome outcome() const;
};

/// Sets the run's outcome and exit code from its gates, cases and faults. `signal` is the one that
/// interrupted it. Forgiving UNPROVEN changes the exit code, and never the outcome.
void conclude(JudgedRun& run, std::optional<int> signal, bool allow_unproven);

/// The run as it ends once an output has been lost, for the reports to show.
JudgedRun with_faults(JudgedRun run, const std::vector<std::string>& faults);

}  // namespace ikbench::analysis
