#pragma once

#include "harness/evidence/record.h"
#include "harness/types/comparison.h"

namespace ikbench::records {

evidence::Draft draft_comparison(const Comparison& comparison);

/// Computes each series' change. Throws std::runtime_error.
Comparison read_comparison(const Json& record);

}  // namespace ikbench::records
