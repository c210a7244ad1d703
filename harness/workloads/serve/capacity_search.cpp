#include "harness/workloads/serve/capacity_search.h"

#include <algorithm>
#include <cmath>

namespace ikbench::serve {
namespace {

constexpr double kCloseEnough = 1.05;
/// From a factor of 2 to kCloseEnough, with one to spare for rounding.
constexpr int kMostHalvings = 5;

/// Three digits, so that a level's name is exact.
double tidy(double load, bool whole) {
  const double scale = whole ? 1 : std::pow(10, 2 - std::floor(std::log10(load)));
  return std::round(load * scale) / scale;
}

}  // namespace

Bracket search_capacity(const Range& range, const std::function<bool(double)>& passes) {
  Bracket bracket;
  const auto try_at = [&](double load) { (passes(load) ? bracket.passed : bracket.failed) = load; };
  try_at(range.from);
  while (!bracket.failed && *bracket.passed < range.to)
    try_at(std::min(2 * *bracket.passed, range.to));
  while (bracket.passed && bracket.failed && *bracket.failed > kCloseEnough * *bracket.passed) {
    const double middle = tidy(std::sqrt(*bracket.passed * *bracket.failed), range.whole);
    if (middle <= *bracket.passed || middle >= *bracket.failed) break;
    try_at(middle);
  }
  return bracket;
}

int most_levels(const Range& range) {
  return 1 + static_cast<int>(std::ceil(std::log2(range.to / range.from))) + kMostHalvings;
}

}  // namespace ikbench::serve
