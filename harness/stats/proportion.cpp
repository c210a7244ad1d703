#include "harness/stats/proportion.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>
#include <vector>

#include "harness/stats/student_t.h"

namespace ikbench::stats {

Estimate proportion(std::size_t successes, std::size_t trials) {
  constexpr double kZ = kNormalCritical;
  const auto n = static_cast<double>(trials);
  const double share = static_cast<double>(successes) / n;
  const double centre = (share + kZ * kZ / (2 * n)) / (1 + kZ * kZ / n);
  const double half =
      kZ * std::sqrt(share * (1 - share) / n + kZ * kZ / (4 * n * n)) / (1 + kZ * kZ / n);
  return {share, std::clamp(centre - half, 0.0, share), std::clamp(centre + half, share, 1.0)};
}

double mcnemar(std::size_t only_first, std::size_t only_second) {
  const auto n = static_cast<double>(only_first + only_second);
  double tail = 0;
  for (std::size_t count = 0; count <= std::min(only_first, only_second); ++count) {
    const auto k = static_cast<double>(count);
    tail += std::exp(std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1) -
                     n * std::numbers::ln2);
  }
  return std::min(1.0, 2 * tail);
}

Estimate resampled_mean(std::span<const double> values, std::uint64_t seed) {
  constexpr std::size_t kFewest = 6;
  constexpr std::size_t kResamples = 2000;
  const auto n = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / n;
  if (values.size() < kFewest) return {mean};
  std::mt19937_64 random(seed);
  std::vector<double> means(kResamples);
  for (double& each : means) {
    for (std::size_t i = 0; i < values.size(); ++i) each += values[random() % values.size()];
    each /= n;
  }
  std::ranges::sort(means);
  constexpr std::size_t kBeyondEachEnd = kResamples / 40;
  return {mean, std::min(mean, means[kBeyondEachEnd - 1]),
          std::max(mean, means[kResamples - kBeyondEachEnd])};
}

}  // namespace ikbench::stats
