#pragma once

// How a workload's word on its own figures changes a gate's verdict.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/types/judged_run.h"

namespace ikbench::analysis {

/// None unless the case ran to its end. `report` is null for one that did not finish.
std::vector<Doubt> doubts_about(const CaseReport* report, std::string_view metric);

/// Makes `verdict` UNPROVEN, and adds to `reason`, if one of the doubts voids it.
void apply_doubts(const std::vector<Doubt>& doubts, Verdict& verdict, std::string& reason);

/// Why the case, or this metric of it, does not apply to the machine. Nothing if it does.
std::optional<std::string> find_waiver(const CaseReport* report, std::string_view metric);

}  // namespace ikbench::analysis
