#include "harness/stats/quantile.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "harness/stats/ranks.h"

namespace ikbench::stats {

Estimate quantile(std::span<const double> sorted, double p) {
  if (sorted.empty()) throw std::invalid_argument("a quantile needs at least one value");
  const std::size_t n = sorted.size();
  const Ranks ranks = interval_ranks(n, p);

  // Definition 7 of Hyndman and Fan (1996), which is NumPy's default.
  const double position = p * static_cast<double>(n - 1);
  const auto index = static_cast<std::size_t>(position);
  const double value =
      std::lerp(sorted[index], sorted[std::min(index + 1, n - 1)], position - std::floor(position));

  // With very few values, an extreme quantile is interpolated to outside its own interval.
  Estimate estimate{.value = value};
  if (ranks.from_bottom > 0) estimate.low = std::min(value, sorted[ranks.from_bottom - 1]);
  if (ranks.from_top > 0) estimate.high = std::max(value, sorted[n - ranks.from_top]);
  return estimate;
}

std::size_t samples_to_close(double p) {
  if (!(p > 0) || p >= 1) throw std::invalid_argument("only a quantile inside 0 to 1 can close");
  // The chance that all n values fall on the likelier side must be within the tail.
  return static_cast<std::size_t>(std::ceil(std::log(kTail) / std::log(std::max(p, 1 - p))));
}

}  // namespace ikbench::stats
