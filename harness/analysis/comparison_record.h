#pragma once

#include "harness/core/comparison.h"
#include "harness/evidence/record.h"

namespace ikbench::analysis {

evidence::Draft draft_comparison(const Comparison& comparison);

/// Computes each series' change. Throws std::runtime_error.
Comparison read_comparison(const Value& record);

}  // namespace ikbench::analysis
