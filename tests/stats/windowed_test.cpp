#include "harness/stats/windowed.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdio>

#include "harness/stats/mean.h"
#include "harness/stats/quantile.h"
#include "tests/stats/simulation.h"

namespace ikbench::stats {
namespace {

constexpr double kBucketWidth = 1.0 / 256;
constexpr double kSpread = 0.3;

Window window_of(std::vector<double> values) {
  std::ranges::sort(values);
  Window window;
  for (const double value : values) {
    const double low = std::floor(value / kBucketWidth) * kBucketWidth;
    if (window.buckets.empty() || window.buckets.back().low != low) {
      window.buckets.push_back({.low = low, .high = low + kBucketWidth});
    }
    ++window.buckets.back().count;
    window.sum += value;
  }
  return window;
}

/// Lognormal latencies, whose logarithms have the deviation kSpread.
struct Load {
  const char* name;
  int windows;
  int per_window;
  /// The share of the variance that a window's operations have in common.
  double shared = 0;
  /// The correlation of that part between neighbouring windows.
  double carried_over = 0;
  double least_coverage = 0.93;

  friend void PrintTo(const Load& load, std::ostream* out) { *out << load.name; }
};

struct Operations {
  std::vector<Window> windows;
  std::vector<double> sorted;
};

Operations simulate_windows(const Load& load, Draws& draws) {
  Operations operations;
  const auto mix = [&](double part, double weight) {
    return weight * part + std::sqrt(1 - weight * weight) * draws.normal();
  };
  double level = draws.normal();
  for (int w = 0; w < load.windows; ++w) {
    level = mix(level, load.carried_over);
    std::vector<double> values(static_cast<std::size_t>(load.per_window));
    for (double& value : values) value = std::exp(kSpread * mix(level, std::sqrt(load.shared)));
    operations.sorted.insert(operations.sorted.end(), values.begin(), values.end());
    operations.windows.push_back(window_of(values));
  }
  std::ranges::sort(operations.sorted);
  return operations;
}

void expect_contains(const Estimate& outer, const Estimate& inner) {
  EXPECT_LE(outer.low.value_or(-HUGE_VAL), inner.low.value_or(-HUGE_VAL));
  EXPECT_GE(outer.high.value_or(HUGE_VAL), inner.high.value_or(HUGE_VAL));
}

TEST(Windowed, AgreesWithTheRawValuesAndIsNeverNarrower) {
  Draws draws;
  for (int trial = 0; trial < 300; ++trial) {
    const auto [windows, sorted] = simulate_windows({"", 1 + trial % 64, 1 + trial % 23}, draws);
    for (const double p : {0.05, 0.5, 0.95, 0.99}) {
      EXPECT_NEAR(windowed_quantile(windows, p).value, quantile(sorted, p).value, kBucketWidth);
      expect_contains(windowed_quantile(windows, p), quantile(sorted, p));
    }
    EXPECT_NEAR(windowed_mean(windows).value, mean(sorted).value, 1e-12);
    expect_contains(windowed_mean(windows), mean(sorted));
  }
}

TEST(Windowed, IsLittleWiderWhenOperationsAreIndependent) {
  Draws draws;
  double windowed = 0;
  double raw = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const auto [windows, sorted] = simulate_windows({"", 48, 10}, draws);
    const auto width = [](const Estimate& e) { return e.high.value() - e.low.value(); };
    windowed += width(windowed_quantile(windows, 0.5));
    raw += width(quantile(sorted, 0.5));
  }
  EXPECT_LT(windowed / raw, 1.3);
}

TEST(Windowed, SpansTheWholeBucketWhenAllValuesShareOne) {
  const std::vector windows(10, window_of(std::vector(1000, 1.001)));
  const Estimate median = windowed_quantile(windows, 0.5);
  EXPECT_EQ(median.low, 1);
  EXPECT_EQ(median.high, 1 + kBucketWidth);
}

TEST(Windowed, IsOpenUntilSixWindowsHoldOperations) {
  std::vector windows(5, window_of(std::vector(1000, 1.0)));
  windows.resize(20);
  for (const Estimate& estimate : {windowed_quantile(windows, 0.5), windowed_mean(windows)}) {
    EXPECT_FALSE(estimate.low || estimate.high);
  }
  windows.back() = windows.front();
  for (const Estimate& estimate : {windowed_quantile(windows, 0.5), windowed_mean(windows)}) {
    EXPECT_TRUE(estimate.low && estimate.high);
  }
}

TEST(Windowed, ADriftingMedianIsBoundedByTheRange) {
  std::vector<Window> windows;
  windows.reserve(40);
  for (int i = 0; i < 40; ++i) windows.push_back(window_of(std::vector(100, 1.0 + i)));
  const Estimate median = windowed_quantile(windows, 0.5);
  EXPECT_EQ(median.low, 1);
  EXPECT_EQ(median.high, 40 + kBucketWidth);
}

TEST(Windowed, NeedsAnOperation) {
  const std::vector<Window> empty(10);
  EXPECT_THROW(windowed_quantile(empty, 0.5), std::invalid_argument);
  EXPECT_THROW(windowed_mean(empty), std::invalid_argument);
}

// The least coverage is three standard errors below 95%, except under drift, which is a known
// limit.
constexpr Load kLoads[] = {
    {"independent", 48, 50},
    {"slightly_shared", 48, 50, 0.05},
    {"shared", 48, 50, 0.3},
    {"mostly_shared", 48, 50, 0.8},
    {"few_windows", 8, 100, 0.3},
    {"drifting", 48, 50, 0.3, 0.5, 0.90},
    {"drifting_slowly", 48, 50, 0.3, 0.8, 0.87},
};

class WindowedCoverage : public testing::TestWithParam<Load> {};

TEST_P(WindowedCoverage, HoldsTheTruth) {
  const Load& load = GetParam();
  Draws draws;
  Coverage median(1);
  Coverage p95(std::exp(kSpread * 1.6448536));
  Coverage p99(std::exp(kSpread * 2.3263479));
  Coverage average(std::exp(kSpread * kSpread / 2));
  Coverage naive(1);
  for (int trial = 0; trial < 1000; ++trial) {
    const auto [windows, sorted] = simulate_windows(load, draws);
    median.add(windowed_quantile(windows, 0.5));
    p95.add(windowed_quantile(windows, 0.95));
    p99.add(windowed_quantile(windows, 0.99));
    average.add(windowed_mean(windows));
    naive.add(quantile(sorted, 0.5));
  }
  for (const Coverage& coverage : {median, p95, p99, average}) {
    EXPECT_GE(coverage.held(), load.least_coverage);
  }
  EXPECT_GE(median.closed(), 0.9);
  EXPECT_EQ(average.closed(), 1);
  EXPECT_EQ(naive.held() < 0.8, load.shared > 0);
  std::printf(
      "coverage: median %.1f%% (%.1f%% ignoring windows), mean %.1f%%, p95 %.1f%% (%.0f%% closed), "
      "p99 %.1f%% (%.0f%% closed)\n",
      100 * median.held(), 100 * naive.held(), 100 * average.held(), 100 * p95.held(),
      100 * p95.closed(), 100 * p99.held(), 100 * p99.closed());
}

INSTANTIATE_TEST_SUITE_P(, WindowedCoverage, testing::ValuesIn(kLoads));

}  // namespace
}  // namespace ikbench::stats
