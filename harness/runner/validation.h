#pragma once

#include <ikbench/result.h>

#include <vector>

#include "harness/types/declaration.h"

namespace ikbench::runner {

/// Holds a result, and its children, to the declaration and to physics. Throws CaseEnded for a
/// metric that is undeclared, of the wrong kind, not finite, or above its ceiling. A metric with no
/// samples becomes Missing.
void validate_result(Result& result, const std::vector<MetricSpec>& declared);

}  // namespace ikbench::runner
