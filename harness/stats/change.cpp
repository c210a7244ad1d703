#include "harness/stats/change.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>
#include <stdexcept>
#include <vector>

#include "harness/stats/mean.h"
#include "harness/stats/ranks.h"
#include "harness/stats/spread.h"
#include "harness/stats/student_t.h"

namespace ikbench::stats {
namespace {

/// The shares of their wealth that three gamblers stake on each block falling on one side. Unless
/// that side is the likelier, their mean wealth ever reaches 1/α with probability α at most
/// (Ville's inequality).
constexpr double kStakes[] = {0.3, 0.6, 0.9};

double wealth(std::size_t wins, std::size_t losses) {
  double total = 0;
  for (const double stake : kStakes) {
    total += std::exp(static_cast<double>(wins) * std::log1p(stake) +
                      static_cast<double>(losses) * std::log1p(-stake));
  }
  return total / static_cast<double>(std::size(kStakes));
}

double chance_of_at_least(std::size_t wins, std::size_t trials, double chance) {
  const auto n = static_cast<double>(trials);
  double total = 0;
  for (std::size_t count = wins; count <= trials; ++count) {
    const auto k = static_cast<double>(count);
    total += std::exp(std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1) +
                      k * std::log(chance) + (n - k) * std::log1p(-chance));
  }
  return total;
}

double tail_for(std::size_t comparisons) {
  return kTail / static_cast<double>(std::max<std::size_t>(comparisons, 1));
}

/// A block's change, and the distance from a threshold at which it counts in full.
struct Bet {
  double change;
  double reach;
};

/// The reach is the median absolute deviation of the first blocks. A bet is fair only if it is
/// sized before its block is seen, so only earlier blocks are used.
std::vector<Bet> bets_on(std::span<const double> changes) {
  constexpr std::size_t kFewestForAReach = 3;
  constexpr std::size_t kMostForAReach = 32;
  std::vector<Bet> bets;
  double reach = 0;
  for (const double change : changes) {
    if (bets.size() >= kFewestForAReach && bets.size() <= kMostForAReach) {
      std::vector<double> earlier(changes.begin(), changes.begin() + std::ssize(bets));
      const double middle = median(earlier);
      for (double& each : earlier) each = std::abs(each - middle);
      reach = median(earlier);
    }
    bets.push_back({change, reach});
  }
  return bets;
}

/// Of gamblers who bet on blocks beyond `threshold`: above it if `side` is 1, below it if -1.
double wealth(std::span<const Bet> bets, double side, double threshold) {
  double total = 0;
  for (const double stake : kStakes) {
    double fraction = 1;
    int exponent = 0;  // Kept apart, so that thousands of blocks cannot overflow.
    for (const auto& [change, reach] : bets) {
      const double beyond = side * (change - threshold);
      const double gain = beyond > reach ? 1 : beyond <= -reach ? -1 : beyond / reach;
      int more = 0;
      fraction = std::frexp(fraction * (1 + stake * gain), &more);
      exponent += more;
    }
    total += std::ldexp(fraction, exponent);
  }
  return total / static_cast<double>(std::size(kStakes));
}

}  // namespace

double relative_change(double baseline, double candidate) {
  if (candidate == baseline) return 0;
  if (baseline == 0) return std::copysign(std::numeric_limits<double>::infinity(), candidate);
  return (candidate - baseline) / std::abs(baseline);
}

std::size_t majority_needed(std::size_t blocks, std::size_t comparisons) {
  const auto counts = std::views::iota(std::size_t{0}, blocks + 1);
  const auto too_few = [&](std::size_t wins) {
    return wealth(wins, blocks - wins) * tail_for(comparisons) < 1;
  };
  return static_cast<std::size_t>(std::ranges::partition_point(counts, too_few) - counts.begin());
}

std::size_t blocks_to_decide(std::size_t comparisons) {
  std::size_t blocks = 1;
  while (majority_needed(blocks, comparisons) > blocks) ++blocks;
  return blocks;
}

Estimate paired_change(std::span<const double> baseline, std::span<const double> candidate,
                       Worse worse, std::size_t comparisons) {
  const std::size_t n = baseline.size();
  if (n == 0 || candidate.size() != n) throw std::invalid_argument("blocks come in pairs");
  std::vector<double> changes(n);
  std::ranges::transform(baseline, candidate, changes.begin(), relative_change);
  std::ranges::sort(changes);

  const double middle = (changes[(n - 1) / 2] + changes[n / 2]) / 2;
  Estimate change{std::isnan(middle) ? 0 : middle};
  const std::size_t above = majority_needed(n, worse == Worse::Up ? comparisons : 1);
  const std::size_t below = majority_needed(n, worse == Worse::Down ? comparisons : 1);
  if (above <= n) change.low = changes[n - above];
  if (below <= n) change.high = changes[below - 1];
  return change;
}

Estimate weighted_paired_change(std::span<const double> baseline, std::span<const double> candidate,
                                Worse worse, std::size_t comparisons) {
  Estimate change = paired_change(baseline, candidate, worse, comparisons);
  std::vector<double> changes(baseline.size());
  std::ranges::transform(baseline, candidate, changes.begin(), relative_change);
  if (!std::ranges::all_of(changes, [](double each) { return std::isfinite(each); })) return change;
  const std::vector<Bet> bets = bets_on(changes);
  const double span = 2 * (std::ranges::max(changes) - std::ranges::min(changes));
  // By bisection, from a threshold that every block lies beyond in full. It stops at the median.
  const auto end = [&](double side, Worse fails) {
    double rejected = change.value - side * span;
    double held = change.value;
    for (int step = 0; step < 44; ++step) {
      const double middle = (rejected + held) / 2;
      const double needed = 1 / tail_for(worse == fails ? comparisons : 1);
      (wealth(bets, side, middle) >= needed ? rejected : held) = middle;
    }
    return held;
  };
  if (change.low) change.low = end(+1, Worse::Up);
  if (change.high) change.high = end(-1, Worse::Down);
  return change;
}

std::optional<double> tolerance_that_passes(std::span<const double> first,
                                            std::span<const double> again, Worse worse) {
  const std::size_t n = first.size();
  const std::size_t needed = majority_needed(n);
  if (needed > n) return std::nullopt;
  std::vector<double> sizes(n);
  std::ranges::transform(first, again, sizes.begin(), [&](double a, double b) {
    const auto [fall, rise] = std::minmax({relative_change(a, b), relative_change(b, a)});
    return worse == Worse::Up ? rise : 0 - fall;
  });
  std::ranges::sort(sizes);
  // Half the blocks favour the candidate, so a tolerance above a share s of the sizes holds a block
  // with probability (1 + s) / 2.
  const auto ranks = std::views::iota(std::size_t{1}, n);
  const auto rank = std::ranges::partition_point(ranks, [&](std::size_t below) {
    const double share = static_cast<double>(below) / static_cast<double>(n + 1);
    return chance_of_at_least(needed, n, (1 + share) / 2) < 0.9;
  });
  return sizes[static_cast<std::size_t>(rank - ranks.begin())];
}

double centre_of(std::span<const double> history) {
  if (std::ranges::min(history) <= 0) return mean(history).value;
  double sum = 0;
  for (const double value : history) sum += std::log(value / history.front());
  return history.front() * std::exp(sum / static_cast<double>(history.size()));
}

double noise_among(double noise, std::size_t comparisons) {
  if (comparisons <= 1) return noise;
  constexpr std::uint64_t kNearlyNormal = 200;
  const double widening =
      t_beyond(tail_for(comparisons), kNearlyNormal) / t_critical(kNearlyNormal);
  return std::expm1(widening * std::log1p(noise));
}

Estimate change_from_history(std::span<const double> history, double candidate, Worse worse,
                             std::size_t comparisons) {
  // Noise in speed is proportional, so it is judged in logarithms wherever they exist.
  const bool in_logs =
      candidate > 0 && std::ranges::all_of(history, [](double x) { return x > 0; });
  std::vector<double> values(history.begin(), history.end());
  for (double& value : values) value = in_logs ? std::log(value / history.front()) : value;
  const double centre = mean(values).value;
  const auto change_from = [&](double baseline) {
    return relative_change(in_logs ? history.front() * std::exp(baseline) : baseline, candidate);
  };
  Estimate change{change_from(centre)};
  if (values.size() == 1) return change;

  const auto n = static_cast<double>(values.size());
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  const double spread = std::sqrt(squares / (n - 1) * (1 + 1 / n));
  if (!in_logs && centre == 0 && spread > 0) return change;
  const auto end = [&](double side, Worse fails) {
    const double reach =
        side * spread * t_beyond(tail_for(worse == fails ? comparisons : 1), values.size() - 1);
    return in_logs ? change_from(centre - reach) : relative_change(centre, candidate + reach);
  };
  change.low = end(-1, Worse::Up);
  change.high = end(+1, Worse::Down);
  return change;
}

std::optional<bool> is_within(const Estimate& change, double tolerance, Worse worse) {
  const double limit = tolerance + 1e-12;  // So that 1.03 is within 3% of 1.
  const double sign = worse == Worse::Up ? 1 : -1;
  const std::optional<double> worst = worse == Worse::Up ? change.high : change.low;
  const std::optional<double> best = worse == Worse::Up ? change.low : change.high;
  if (best && sign * *best > limit) return false;
  if (worst && sign * *worst <= limit) return true;
  return std::nullopt;
}

std::optional<bool> seems_within(std::span<const double> baseline,
                                 std::span<const double> candidate, double tolerance) {
  double odds = 0;  // In logarithms, as in Wald's sequential probability ratio test.
  for (std::size_t i = 0; i < baseline.size(); ++i)
    odds +=
        std::log(relative_change(baseline[i], candidate[i]) > tolerance ? 0.4 / 0.75 : 0.6 / 0.25);
  if (odds >= -std::log(kTail)) return true;
  constexpr std::size_t kFewestThatCouldSayYes = 5;
  if (baseline.size() >= kFewestThatCouldSayYes && odds <= std::log(4)) return false;
  return std::nullopt;
}

}  // namespace ikbench::stats
