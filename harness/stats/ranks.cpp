#include "harness/stats/ranks.h"

#include <algorithm>
#include <stdexcept>
#include <vector>

namespace ikbench::stats {
namespace {

/// The binomial probabilities of mode - 1, mode - 2 and so on, relative to that of `mode`, until
/// they no longer matter. Ratios of neighbours need no factorials and cannot overflow.
std::vector<double> weights_below(std::uint64_t mode, std::uint64_t n, double p) {
  constexpr double kNegligible = 1e-20;
  std::vector<double> weights;
  double weight = 1;
  for (std::uint64_t k = mode; k > 0 && weight > kNegligible; --k) {
    weight *= static_cast<double>(k) * (1 - p) / (static_cast<double>(n - k + 1) * p);
    weights.push_back(weight);
  }
  return weights;
}

double sum_of(const std::vector<double>& weights) {
  double sum = 0;
  for (const double weight : weights) sum += weight;
  return sum;
}

/// The greatest k for which the weight of 0 to k - 1 together is at most `allowed`.
std::uint64_t rank_within(std::vector<double> weights, std::uint64_t mode, double allowed) {
  while (!weights.empty() && weights.back() <= allowed) {
    allowed -= weights.back();
    weights.pop_back();
  }
  return mode - weights.size();
}

}  // namespace

Ranks interval_ranks(std::uint64_t n, double p, double tail) {
  if (!(p >= 0) || p > 1) throw std::invalid_argument("a quantile lies between 0 and 1");
  const std::uint64_t mode =
      std::min(n, static_cast<std::uint64_t>((static_cast<double>(n) + 1) * p));
  std::vector<double> below = weights_below(mode, n, p);
  std::vector<double> above = weights_below(n - mode, n, 1 - p);
  const double allowed = tail * (sum_of(below) + 1 + sum_of(above));
  return {.from_bottom = rank_within(std::move(below), mode, allowed),
          .from_top = rank_within(std::move(above), n - mode, allowed)};
}

}  // namespace ikbench::stats
