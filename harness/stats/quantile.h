#pragma once

#include <cstddef>
#include <span>

#include "harness/stats/estimate.h"

namespace ikbench::stats {

/// The quantile `p` of rising values, at least one, with its distribution-free interval.
Estimate quantile(std::span<const double> sorted, double p);

/// The fewest samples that close both ends of that interval: 6 for a median, 72 for p95.
std::size_t samples_to_close(double p);

}  // namespace ikbench::stats
