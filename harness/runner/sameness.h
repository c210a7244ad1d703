#pragma once

#include <optional>
#include <string>

#include "harness/core/plan.h"
#include "harness/runner/running_case.h"

namespace ikbench::runner {

/// Says so if nothing but a program's path, or nothing at all, tells two measured variants apart.
std::optional<std::string> describe_sameness(const Plan& plan, const RunningCase& baseline,
                                             const RunningCase& candidate);

}  // namespace ikbench::runner
