#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "harness/stats/estimate.h"

namespace ikbench::stats {

/// The share of successes in at least one trial, with Wilson's (1927) score interval.
Estimate proportion(std::size_t successes, std::size_t trials);

/// The two-sided p of the exact McNemar test, from the pairs in which only one side succeeded.
double mcnemar(std::size_t only_first, std::size_t only_second);

/// The mean of at least one value, with the percentile interval of Efron's bootstrap. With fewer
/// than six it is open.
Estimate resampled_mean(std::span<const double> values, std::uint64_t seed);

}  // namespace ikbench::stats
