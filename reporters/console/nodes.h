#pragma once

#include <string>

#include "harness/types/judged_run.h"
#include "reporters/layout.h"

namespace ikbench::reporters {

/// The console's account of a fleet: each node that did not pass, with which part and since when.
std::string describe_nodes(const JudgedRun& fleet, const Style& style);

}  // namespace ikbench::reporters
