#pragma once

#include <span>

#include "harness/stats/estimate.h"

namespace ikbench::stats {

/// The mean of at least one value, with Student's t interval.
Estimate mean(std::span<const double> values);

}  // namespace ikbench::stats
