#include "harness/stats/steps.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "harness/stats/spread.h"

namespace ikbench::stats {
namespace {

constexpr std::size_t kWindow = 2 * kShortestLevel - 1;
constexpr double kSpikeDeviations = 4;

double median_of(std::span<const double> values, std::size_t begin, std::size_t end) {
  const auto part = values.subspan(begin, end - begin);
  return median({part.begin(), part.end()});
}

/// From the differences between neighbours, which a step touches only once.
double noise_in(std::span<const double> values) {
  std::vector<double> gaps;
  for (std::size_t i = 1; i < values.size(); ++i)
    gaps.push_back(std::abs(values[i] - values[i - 1]));
  return 1.4826 * median(std::move(gaps)) / std::numbers::sqrt2;
}

/// The least-squares division into levels, where each costs `penalty` (Jackson and others, 2005).
/// Gives where each starts, and then the end.
std::vector<std::size_t> divide(const std::vector<double>& values, double penalty) {
  const std::size_t n = values.size();
  std::vector<double> sums{0};
  for (const double value : values) sums.push_back(sums.back() + value - values.front());
  // The sum of the squares is the same for every division, so it is left out.
  std::vector<double> cost(n + 1, std::numeric_limits<double>::infinity());
  std::vector<std::size_t> start(n + 1);
  cost[0] = 0;
  for (std::size_t end = kShortestLevel; end <= n; ++end) {
    for (std::size_t begin = 0; begin + kShortestLevel <= end; ++begin) {
      const double sum = sums[end] - sums[begin];
      const double total = cost[begin] + penalty - sum * sum / static_cast<double>(end - begin);
      if (total >= cost[end]) continue;
      cost[end] = total;
      start[end] = begin;
    }
  }
  std::vector<std::size_t> bounds{n};
  while (bounds.front() > 0) bounds.insert(bounds.begin(), start[bounds.front()]);
  return bounds;
}

}  // namespace

Shape shape_of(std::span<const double> series, double tolerance) {
  const std::size_t n = series.size();
  if (n < kWindow) return {};
  // Noise is mostly a share of the level, and so is a step.
  const bool is_positive = std::ranges::min(series) > 0;
  std::vector<double> values(series.begin(), series.end());
  if (is_positive)
    std::ranges::transform(values, values.begin(), [](double each) { return std::log(each); });
  const double least = is_positive ? std::log1p(tolerance) : tolerance * std::abs(median(values));
  // Where most values repeat exactly, the tolerance stands in for the noise.
  const double noise = std::max({noise_in(values), least / 8, 1e-12});

  // Hampel's filter. A running median keeps the edge of a step.
  Shape shape;
  std::vector<double> cleaned = values;
  for (std::size_t i = 0; i < n; ++i) {
    const std::size_t begin = std::min(i - std::min(i, kWindow / 2), n - kWindow);
    const double usual = median_of(values, begin, begin + kWindow);
    if (std::abs(values[i] - usual) <= std::max(kSpikeDeviations * noise, least)) continue;
    cleaned[i] = usual;
    shape.spikes.push_back(i);
  }
  // Schwarz's penalty with a margin, which is wider where few values leave the noise unsure.
  const auto count = static_cast<double>(n);
  std::vector<std::size_t> bounds =
      divide(cleaned, noise * noise * (2 * std::log(count) + 14) * (1 + 20 / count));
  for (std::size_t i = 1; i + 1 < bounds.size();) {
    const double change =
        median_of(values, bounds[i], bounds[i + 1]) - median_of(values, bounds[i - 1], bounds[i]);
    if (std::abs(change) > least) {
      ++i;
    } else {
      bounds.erase(bounds.begin() + static_cast<std::ptrdiff_t>(i));
    }
  }
  for (std::size_t i = 1; i + 1 < bounds.size(); ++i)
    shape.steps.push_back({bounds[i], median_of(series, bounds[i - 1], bounds[i]),
                           median_of(series, bounds[i], bounds[i + 1])});
  return shape;
}

}  // namespace ikbench::stats
