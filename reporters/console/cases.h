#pragma once

// The console's account of cases.

#include <set>
#include <string>
#include <vector>

#include "harness/types/judged_run.h"
#include "reporters/layout.h"

namespace ikbench::reporters {

/// A table for each benchmark, with its findings and limitations under it, but for those
/// in `left_out`.
std::string describe_cases(const std::vector<CaseReport>& cases,
                           const std::set<std::string>& left_out, const Style& style);

/// "bandwidth 24.9 GB/s [24.7, 25.1]", for each metric that a table would show.
std::vector<std::string> main_figures(const CaseReport& report);

/// The first of those, or why there is no figure.
std::string summarise_case(const CaseReport& report);

}  // namespace ikbench::reporters
