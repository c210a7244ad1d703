#include "harness/stats/stopping.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdio>
#include <vector>

#include "harness/stats/quantile.h"
#include "tests/stats/simulation.h"

namespace ikbench::stats {
namespace {

TEST(Stopping, SaysYesOnlyAtDoublingCounts) {
  std::vector<std::size_t> settled;
  for (std::size_t n = 0; n <= 200; ++n) {
    if (is_settled(std::vector(n, 1.0))) settled.push_back(n);
  }
  EXPECT_EQ(settled, (std::vector<std::size_t>{16, 32, 64, 128}));
}

TEST(Stopping, JudgesOnlyTheOlderHalf) {
  std::vector samples{1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0,
                      2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0};
  EXPECT_TRUE(is_settled(samples));
  std::ranges::reverse(samples);
  EXPECT_FALSE(is_settled(samples));
}

TEST(Stopping, GetsPastAnOutlier) {
  std::vector samples(32, 1.0);
  samples[3] = 100;
  EXPECT_FALSE(is_settled(std::span(samples).first(16)));
  EXPECT_TRUE(is_settled(samples));
}

/// Each has the median 1.
struct Population {
  const char* name;
  double (*draw)(Draws&);
  /// Whether a few hundred samples can know the median to 1%.
  bool settles;

  friend void PrintTo(const Population& population, std::ostream* out) { *out << population.name; }
};

double two_modes(Draws& draws, double lower_share, double median_in_lower) {
  const double mode = draws.uniform() < lower_share ? 1 : 1.2;
  return mode + 0.01 * (draws.uniform() - median_in_lower);
}

constexpr Population kPopulations[] = {
    {"normal_1_percent", [](Draws& d) { return 1 + 0.01 * d.normal(); }, true},
    {"normal_5_percent", [](Draws& d) { return 1 + 0.05 * d.normal(); }, true},
    {"lognormal", [](Draws& d) { return std::exp(0.07 * d.normal()); }, true},
    {"pareto", [](Draws& d) { return 0.96 + 0.02 / d.uniform(); }, true},
    {"tied", [](Draws& d) { return 1 + std::round(d.normal()) / 32; }, true},
    {"two_modes_70_30", [](Draws& d) { return two_modes(d, 0.7, 0.5 / 0.7); }, true},
    // The hardest: a run of luck in one mode looks like a narrow distribution.
    {"two_modes_50_50", [](Draws& d) { return two_modes(d, 0.5, 1); }, false},
};

class StoppingCoverage : public testing::TestWithParam<Population> {};

TEST_P(StoppingCoverage, HoldsTheMedian95TimesIn100) {
  constexpr int kTrials = 10'000;
  Draws draws;
  Coverage coverage(1);
  std::vector<double> counts;
  std::vector<double> margins;
  for (int trial = 0; trial < kTrials; ++trial) {
    const auto budget = static_cast<std::size_t>(20 + 1000 * draws.uniform());
    std::vector<double> samples;
    while (samples.size() < budget && !is_settled(samples))
      samples.push_back(GetParam().draw(draws));
    std::ranges::sort(samples);
    const Estimate median = quantile(samples, 0.5);
    coverage.add(median);
    counts.push_back(static_cast<double>(samples.size()));
    if (samples.size() < budget) margins.push_back((median.high.value() - median.low.value()) / 2);
  }
  // Three standard errors below 95%.
  EXPECT_GE(coverage.held(), 0.9435);
  std::ranges::sort(counts);
  std::printf("coverage %.1f%%, typically %.0f samples\n", 100 * coverage.held(),
              quantile(counts, 0.5).value);
  if (!GetParam().settles) return;

  ASSERT_GT(margins.size(), kTrials / 3);
  std::ranges::sort(margins);
  EXPECT_LT(quantile(margins, 0.5).value, 0.01);
  std::printf("typical margin %.2f%%\n", 100 * quantile(margins, 0.5).value);
}

INSTANTIATE_TEST_SUITE_P(, StoppingCoverage, testing::ValuesIn(kPopulations));

}  // namespace
}  // namespace ikbench::stats
