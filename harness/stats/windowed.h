#pragma once

// Statistics of many operations that were counted in histograms by time window. Operations in one
// window resemble each other, so the intervals treat the windows as the independent samples.

#include <cstdint>
#include <span>
#include <vector>

#include "harness/stats/estimate.h"

namespace ikbench::stats {

struct Bucket {
  double low = 0;
  double high = 0;
  std::uint64_t count = 0;
};

struct Window {
  std::vector<Bucket> buckets;  ///< Rising. All windows share one grid. May be empty.
  double sum = 0;
};

/// There must be at least one operation.
Estimate windowed_quantile(std::span<const Window> windows, double p);
Estimate windowed_mean(std::span<const Window> windows);
/// The value of `windowed_quantile`, without the cost of its interval.
double pooled_quantile(std::span<const Window> windows, double p);

}  // namespace ikbench::stats
