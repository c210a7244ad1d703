#pragma once

#include <optional>

#include "harness/cli/commands.h"
#include "harness/core/plan.h"

namespace ikbench::cli {

/// Prints the warnings and errors, and gives nothing if there was an error.
std::optional<Plan> plan_for(const Selection& selection, const Registry& registry);

}  // namespace ikbench::cli
