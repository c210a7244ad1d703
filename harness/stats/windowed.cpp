#include "harness/stats/windowed.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "harness/stats/ranks.h"
#include "harness/stats/student_t.h"

namespace ikbench::stats {
namespace {

/// Fewer windows say too little about how windows differ. A plain median needs as many samples.
constexpr std::size_t kFewestWindows = 6;
/// A tail's design effect is also measured where the tail is this many times as heavy.
constexpr double kInward = 2;

/// The operations of all windows together.
class Pool {
 public:
  explicit Pool(std::span<const Window> windows) {
    std::vector<Bucket> all;
    for (const Window& window : windows) {
      all.insert(all.end(), window.buckets.begin(), window.buckets.end());
    }
    std::ranges::sort(all, {}, &Bucket::low);
    for (const Bucket& bucket : all) {
      if (bucket.count == 0) continue;
      if (buckets_.empty() || buckets_.back().low != bucket.low) {
        buckets_.push_back({.low = bucket.low, .high = bucket.high});
        before_.push_back(count_);
      }
      buckets_.back().count += bucket.count;
      count_ += bucket.count;
    }
    if (count_ == 0) throw std::invalid_argument("a statistic needs at least one operation");
  }

  std::uint64_t count() const { return count_; }
  const std::vector<Bucket>& buckets() const { return buckets_; }

  /// Ranks count from 0.
  const Bucket& bucket_at(std::uint64_t rank) const { return buckets_[index_of(rank)]; }

  /// Definition 7 of Hyndman and Fan (1996), as for samples.
  double quantile(double p) const {
    const double position = p * static_cast<double>(count_ - 1);
    const auto rank = static_cast<std::uint64_t>(position);
    return std::lerp(value_at(rank), value_at(std::min(rank + 1, count_ - 1)),
                     position - std::floor(position));
  }

 private:
  /// Takes a bucket's operations to be spread evenly over it.
  double value_at(std::uint64_t rank) const {
    const std::size_t index = index_of(rank);
    const Bucket& bucket = buckets_[index];
    const double place = static_cast<double>(rank - before_[index]) + 0.5;
    return std::lerp(bucket.low, bucket.high, place / static_cast<double>(bucket.count));
  }

  std::size_t index_of(std::uint64_t rank) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(before_, rank) - before_.begin()) - 1;
  }

  std::vector<Bucket> buckets_;
  std::vector<std::uint64_t> before_;
  std::uint64_t count_ = 0;
};

/// One window's number of operations, and the total of some quantity over them.
struct Tally {
  double count = 0;
  double total = 0;
};

/// Leaves out the empty windows.
template <typename Total>
std::vector<Tally> tally(std::span<const Window> windows, Total total_of) {
  std::vector<Tally> tallies;
  for (const Window& window : windows) {
    double count = 0;
    for (const Bucket& bucket : window.buckets) count += static_cast<double>(bucket.count);
    if (count > 0) tallies.push_back({.count = count, .total = total_of(window)});
  }
  return tallies;
}

/// The mean of a quantity over operations, and what the windows say about its uncertainty.
struct Ratio {
  double value = 0;
  /// The 95% half-width if windows are independent (Cochran, Sampling Techniques, section 3.12).
  double margin = 0;
  /// How many equal windows these are worth, given their unequal counts (Kish).
  double even_windows = 0;
  /// The factor on the variance for windows that resemble their neighbours; 1 if they do not.
  double drift = 1;
};

double t_for(double windows) {
  return t_critical(static_cast<std::uint64_t>(std::max(1.0, std::round(windows) - 1)));
}

/// Takes the residuals for a first-order autoregression, once their correlation stands out from
/// chance. They are then worth (1 - r) / (1 + r) as many independent ones.
double drift_of(const std::vector<double>& residuals, double squares) {
  if (squares == 0) return 1;
  const auto n = static_cast<double>(residuals.size());
  double products = 0;
  for (std::size_t i = 1; i < residuals.size(); ++i) products += residuals[i - 1] * residuals[i];
  const double observed = products / squares;
  if (observed < 1 / std::sqrt(n)) return 1;
  // The observed correlation is too low by about (1 + 4r) / n (Marriott and Pope, 1954).
  const double r = observed + (1 + 4 * observed) / n;
  const double worth = std::max(n * (1 - r) / (1 + r), static_cast<double>(kFewestWindows));
  return n / worth * std::pow(t_for(worth) / t_for(n), 2);
}

Ratio ratio_of(const std::vector<Tally>& tallies) {
  double count = 0;
  double total = 0;
  double squared_counts = 0;
  for (const Tally& window : tallies) {
    count += window.count;
    total += window.total;
    squared_counts += window.count * window.count;
  }
  Ratio ratio{.value = total / count, .even_windows = count * count / squared_counts};
  if (tallies.size() < kFewestWindows) return ratio;

  std::vector<double> residuals;
  double squares = 0;
  for (const Tally& window : tallies) {
    const double residual = residuals.emplace_back(window.total - ratio.value * window.count);
    // A window pulls the ratio towards itself by its share of the operations, which hides that
    // much of its residual (Bell and McCaffrey, 2002).
    squares += residual * residual / (1 - window.count / count);
  }
  ratio.margin = t_for(ratio.even_windows) * std::sqrt(squares) / count;
  ratio.drift = drift_of(residuals, squares);
  return ratio;
}

/// How many independent operations would place the share of values below `edge` as closely as
/// these do (Korn and Graubard, 1998). At worst a window is worth one operation.
double effective_count(std::span<const Window> windows, double count, double edge) {
  const Ratio share = ratio_of(tally(windows, [&](const Window& window) {
    double below = 0;
    for (const Bucket& bucket : window.buckets) {
      if (bucket.low < edge) below += static_cast<double>(bucket.count);
    }
    return below;
  }));
  if (share.margin == 0) return count;
  const double worth =
      share.value * (1 - share.value) * std::pow(kNormalCritical / share.margin, 2);
  return std::min(count, std::max(worth, share.even_windows) / share.drift);
}

/// The ranks of an interval for `effective` operations, carried over to `count` of them.
Ranks scaled_ranks(std::uint64_t count, double effective, double p) {
  const Ranks independent = interval_ranks(count, p);
  const double whole = std::round(effective);
  const Ranks few = interval_ranks(static_cast<std::uint64_t>(whole), p);
  const auto scale = [&](std::uint64_t rank, std::uint64_t most) -> std::uint64_t {
    if (rank == 0) return 0;
    const double scaled = static_cast<double>(rank) * static_cast<double>(count + 1) / (whole + 1);
    return std::min(most, static_cast<std::uint64_t>(scaled));
  };
  return {.from_bottom = scale(few.from_bottom, independent.from_bottom),
          .from_top = scale(few.from_top, independent.from_top)};
}

}  // namespace

double pooled_quantile(std::span<const Window> windows, double p) {
  return Pool(windows).quantile(p);
}

// Woodruff (1952): an interval for the share of values below the quantile, read back through the
// pooled distribution.
Estimate windowed_quantile(std::span<const Window> windows, double p) {
  if (!(p >= 0) || p > 1) throw std::invalid_argument("a quantile lies between 0 and 1");
  const Pool pool(windows);
  const std::uint64_t n = pool.count();
  const auto rank = static_cast<std::uint64_t>(p * static_cast<double>(n - 1));
  Estimate estimate{.value = pool.quantile(p)};
  if (tally(windows, [](const Window&) { return 0.0; }).size() < kFewestWindows) return estimate;

  const auto count = static_cast<double>(n);
  const auto effective_at = [&](std::uint64_t at) {
    const Bucket& bucket = pool.bucket_at(at);
    return std::min(effective_count(windows, count, bucket.low),
                    effective_count(windows, count, bucket.high));
  };
  // Few windows reach far into a tail, and a run that saw none of the slow ones would take itself
  // for precise. Nearer the median more windows have a say.
  const double inner = std::clamp(0.5, 1 - kInward * (1 - p), kInward * p);
  const double effective =
      std::min(effective_at(rank), effective_at(static_cast<std::uint64_t>(inner * (count - 1))));
  const Ranks ranks = scaled_ranks(n, effective, p);

  // A value may lie anywhere in its bucket, so each end takes the outer edge.
  if (ranks.from_bottom > 0) {
    estimate.low = std::min(estimate.value, pool.bucket_at(ranks.from_bottom - 1).low);
  }
  if (ranks.from_top > 0) {
    estimate.high = std::max(estimate.value, pool.bucket_at(n - ranks.from_top).high);
  }
  // Windows that drift can be worth too few for any ranks. But there are enough of them to bound a
  // median, and the range of all operations is wider than that of their medians.
  if (p == 0.5) {
    estimate.low = estimate.low.value_or(pool.buckets().front().low);
    estimate.high = estimate.high.value_or(pool.buckets().back().high);
  }
  return estimate;
}

Estimate windowed_mean(std::span<const Window> windows) {
  const Pool pool(windows);
  const std::vector<Tally> tallies =
      tally(windows, [](const Window& window) { return window.sum; });
  const Ratio mean = ratio_of(tallies);
  if (tallies.size() < kFewestWindows) return {.value = mean.value};

  // Each value is put at the far edge of its bucket, which cannot understate the spread.
  double squares = 0;
  for (const Bucket& bucket : pool.buckets()) {
    const double distance = std::max(mean.value - bucket.low, bucket.high - mean.value);
    squares += static_cast<double>(bucket.count) * distance * distance;
  }
  const auto n = static_cast<double>(pool.count());
  const double independent = t_critical(pool.count() - 1) * std::sqrt(squares / (n - 1) / n);
  const double margin = std::max(independent, mean.margin * std::sqrt(mean.drift));
  return {.value = mean.value, .low = mean.value - margin, .high = mean.value + margin};
}

}  // namespace ikbench::stats
