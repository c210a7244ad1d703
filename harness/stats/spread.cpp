#include "harness/stats/spread.h"

#include <algorithm>
#include <cmath>

namespace ikbench::stats {

double median(std::vector<double> values) {
  const auto upper = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, upper);
  return values.size() % 2 == 1 ? *upper : (*upper + *std::max_element(values.begin(), upper)) / 2;
}

Spread spread_of(const std::vector<double>& values) {
  constexpr double kToDeviation = 1.4826;
  // The largest of n normal values is near sqrt(2 ln n) deviations. This much more keeps a hundred
  // gates on a thousand nodes free of false alarms.
  constexpr double kMargin = 2.3;
  const double middle = median(values);
  std::vector<double> distances;
  distances.reserve(values.size());
  for (const double value : values) distances.push_back(std::abs(value - middle));
  const double deviation = kToDeviation * median(std::move(distances));
  return {middle,
          deviation * (std::sqrt(2 * std::log(static_cast<double>(values.size()))) + kMargin)};
}

}  // namespace ikbench::stats
