#pragma once

// Many blocks' results → one case's.

#include <ikbench/result.h>

#include <vector>

#include "harness/types/declaration.h"

namespace ikbench::runner {

/// Samples and operations add up. Of exact values the worst counts, so that one block's fault is
/// not lost; an estimate spans them all. What any block misses is missing.
Reading pool(std::vector<Reading> readings, Better better);

/// Each check has its worst verdict. Settings, artifacts and children are the last block's.
Result pool(std::vector<Result> results, const std::vector<MetricSpec>& metrics);

}  // namespace ikbench::runner
