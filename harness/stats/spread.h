#pragma once

#include <vector>

namespace ikbench::stats {

/// Of at least one value.
double median(std::vector<double> values);

/// Where values lie, in terms that just under half of them can be wrong without moving far.
struct Spread {
  double median = 0;
  /// How far from the median chance alone will hardly ever put one of so many, going by their
  /// median absolute deviation.
  double reach = 0;
};

Spread spread_of(const std::vector<double>& values);

}  // namespace ikbench::stats
