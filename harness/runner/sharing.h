#pragma once

// Whether a case suits `pairing: together`, by the samples that it took alone.

#include "harness/runner/running_case.h"

namespace ikbench::runner {

/// Why its CPU time on one CPU would say little of its speed, if it would.
std::optional<std::string> why_unfit_to_share(const RunningCase& variant);

/// Whether to suggest `together` to a case that took turns.
bool would_gain_by_sharing(const RunningCase& variant);

}  // namespace ikbench::runner
