#pragma once

#include <ikbench/result.h>

#include "harness/types/plan.h"

namespace ikbench::runner {

/// Adds the metrics of a benchmark's `derive` to a result and its children. Each is missing if one
/// that it is made from is, and takes on the doubts about those.
void derive(Result& result, const std::vector<Derived>& derived,
            const std::vector<Coordinate>& axes);

}  // namespace ikbench::runner
