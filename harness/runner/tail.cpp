#include "harness/runner/tail.h"

#include <fmt/format.h>

#include <cmath>

#include "harness/base/quantity.h"
#include "harness/stats/quantile.h"
#include "harness/stats/spread.h"

namespace ikbench::runner {
namespace {

/// How many times worse than the baseline's median a sample of the tail is.
constexpr double kFar = 2;
constexpr double kLeastShare = 0.05;

}  // namespace

std::optional<std::string> describe_tail(const Series& series, const Samples& baseline,
                                         const Samples& candidate) {
  if (baseline.empty() || candidate.empty()) return std::nullopt;
  const double usual = stats::median(baseline);
  if (usual <= 0) return std::nullopt;
  const auto is_near = [&](double value) {
    return series.better == Better::Higher ? value * kFar > usual : value < usual * kFar;
  };
  if (!is_near(stats::median(candidate))) return std::nullopt;
  const auto tail_of = [&](Samples samples) {
    std::erase_if(samples, is_near);
    return samples;
  };
  const Samples tail = tail_of(candidate);
  const std::size_t baseline_tail = tail_of(baseline).size();
  const auto now = static_cast<double>(tail.size());
  const auto before = static_cast<double>(baseline_tail);
  // If both sides are alike, the variance of the counts' difference is at most their sum.
  if (now < kLeastShare * static_cast<double>(candidate.size()) ||
      now - before < 2 * std::sqrt(now + before)) {
    return std::nullopt;
  }
  return fmt::format(
      "{} has a tail that its median hides: {} of {} samples are around {}, against a usual {}; "
      "the baseline has {} that far out",
      series.metric, tail.size(), candidate.size(),
      format_quantity(stats::median(tail), series.unit), format_quantity(usual, series.unit),
      baseline_tail);
}

}  // namespace ikbench::runner
