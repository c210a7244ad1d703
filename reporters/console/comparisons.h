#pragma once

// The console's account of comparisons.

#include <string>

#include "harness/types/judged_run.h"
#include "reporters/layout.h"

namespace ikbench::reporters {

/// Each case's changes, then what differs under test, then the cases that were not compared.
std::string describe_comparisons(const JudgedRun& run, const Style& style);

}  // namespace ikbench::reporters
