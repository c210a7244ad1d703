#include "harness/stats/stopping.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "harness/stats/ranks.h"

// Stopping as soon as the reported interval looks narrow would favour the intervals that are narrow
// by luck, and those miss. So the rule looks seldom, leaves the newer half of the samples out of
// its decision, and judges an interval that is almost never wrong.

namespace ikbench::stats {
namespace {

constexpr std::size_t kFirstLook = 16;
constexpr double kStrictTail = 0.0005;
/// The interval that is judged is about twice as wide as the one reported, which this puts at ±1%.
constexpr double kWidestMargin = 0.02;

}  // namespace

bool is_settled(std::span<const double> samples) {
  if (samples.size() < kFirstLook || !std::has_single_bit(samples.size())) return false;
  const std::span older = samples.first(samples.size() / 2);
  std::vector<double> sorted(older.begin(), older.end());
  std::ranges::sort(sorted);

  const std::size_t n = sorted.size();
  // Eight samples are too few for the strict tail; their whole range is the nearest thing.
  const auto rank = std::max<std::uint64_t>(1, interval_ranks(n, 0.5, kStrictTail).from_bottom);
  const double margin = (sorted[n - rank] - sorted[rank - 1]) / 2;
  return margin <= kWidestMargin * sorted[n / 2];
}

}  // namespace ikbench::stats
