#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/runner/running_case.h"
#include "harness/types/plan.h"

namespace ikbench::runner {

/// Before measuring: if the variants' commands name different folders, asks each what it loads.
void ask_for_loaded_code(std::vector<RunningCase>& variants);

/// After measuring: for each variant but the first, says so if it ran the first one's code. Takes
/// the answers to that question out of the results.
std::vector<std::optional<std::string>> describe_sameness(const Plan& plan,
                                                          std::vector<RunningCase>& variants);

}  // namespace ikbench::runner
