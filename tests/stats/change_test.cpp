#include "harness/stats/change.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdio>
#include <functional>
#include <vector>

#include "harness/stats/proportion.h"
#include "tests/stats/simulation.h"

namespace ikbench::stats {
namespace {

constexpr double kTolerance = 0.03;

/// The time of work that takes 1 on a quiet machine, at the nth turn.
struct Machine {
  const char* name;
  std::function<double(double work, int turn, Draws&)> time;
};

std::vector<Machine> machines() {
  return {
      {"steady", [](double work, int, Draws& r) { return work * std::exp(0.01 * r.normal()); }},
      {"drifting", [](double work, int turn,
                      Draws& r) { return work * std::exp(0.01 * turn + 0.01 * r.normal()); }},
      {"second turn slower",
       [](double work, int turn, Draws& r) {
         return work * std::exp(0.05 * (turn % 2) + 0.01 * r.normal());
       }},
      {"heavy tails", [](double work, int, Draws& r) { return work * (1 + 0.005 / r.uniform()); }},
      {"ties", [](double work, int, Draws& r) {
         return std::round(100 * work * std::exp(0.01 * r.normal()));
       }}};
}

using Rule = decltype(&paired_change);

struct Trial {
  std::optional<bool> within;
  Estimate change;
};

/// As the runner does: a coin orders each block, and the first verdict stands.
Trial compare(const Machine& machine, double change, std::size_t comparisons, Draws& random,
              Rule rule = paired_change, int blocks = 60) {
  std::vector<double> baseline;
  std::vector<double> candidate;
  Trial trial;
  for (int block = 0; block < blocks && !trial.within; ++block) {
    const int first = random.uniform() < 0.5 ? 0 : 1;
    baseline.push_back(machine.time(1, 2 * block + first, random));
    candidate.push_back(machine.time(1 + change, 2 * block + 1 - first, random));
    trial.change = rule(baseline, candidate, Worse::Up, comparisons);
    trial.within = is_within(trial.change, kTolerance, Worse::Up);
  }
  return trial;
}

struct Rates {
  double passed = 0;
  double failed = 0;
  double covered = 0;
};

Rates simulate(const Machine& machine, double change, Rule rule = paired_change, int blocks = 60) {
  constexpr int kTrials = 2000;
  Draws random;
  Rates rates;
  for (int i = 0; i < kTrials; ++i) {
    const Trial trial = compare(machine, change, 1, random, rule, blocks);
    rates.passed += trial.within == true ? 1.0 / kTrials : 0;
    rates.failed += trial.within == false ? 1.0 / kTrials : 0;
    const bool covers = trial.change.low.value_or(-1) <= change + 1e-9 &&
                        change - 1e-9 <= trial.change.high.value_or(1e9);
    rates.covered += covers ? 1.0 / kTrials : 0;
  }
  std::printf("%-20s %+3.0f%%  passed %5.1f%%  failed %5.1f%%  covered %5.1f%%\n", machine.name,
              100 * change, 100 * rates.passed, 100 * rates.failed, 100 * rates.covered);
  return rates;
}

TEST(PairedChange, NeedsSevenBlocksAndFifteenAmongAHundred) {
  EXPECT_EQ(blocks_to_decide(), 7);
  EXPECT_EQ(blocks_to_decide(100), 15);
}

TEST(PairedChange, CorrectsOnlyTheEndThatCanFail) {
  const std::vector<double> baseline(7, 100);
  const std::vector<double> candidate{91, 92, 93, 94, 95, 96, 97};
  const Estimate time = paired_change(baseline, candidate, Worse::Up, 100);
  EXPECT_EQ(std::tuple(time.value, time.low, time.high), std::tuple(-0.06, std::nullopt, -0.03));
  EXPECT_EQ(is_within(time, 0, Worse::Up), true);
  EXPECT_EQ(is_within(paired_change(baseline, candidate, Worse::Down, 100), 0.02, Worse::Down),
            std::nullopt);
  EXPECT_EQ(is_within(paired_change(baseline, candidate, Worse::Down), 0.02, Worse::Down), false);
}

TEST(PairedChange, JudgesCountsThatAreZero) {
  const std::vector<double> none(7, 0);
  const std::vector<double> some(7, 2);
  EXPECT_EQ(is_within(paired_change(none, none, Worse::Up), 0, Worse::Up), true);
  EXPECT_EQ(is_within(paired_change(none, some, Worse::Up), 100, Worse::Up), false);
}

TEST(PairedCoverage, HoldsAtTheToleranceAndAwayFromIt) {
  for (const Machine& machine : machines()) {
    SCOPED_TRACE(machine.name);
    const Rates same = simulate(machine, 0);
    const Rates edge = simulate(machine, kTolerance);
    const Rates slower = simulate(machine, 0.1);
    EXPECT_LE(same.failed, 0.01);
    EXPECT_LE(edge.failed, 0.025);
    EXPECT_GE(slower.failed, 0.99);
    EXPECT_EQ(slower.passed, 0);
    for (const Rates& rates : {same, edge, slower}) EXPECT_GE(rates.covered, 0.95);
  }
}

TEST(PairedCoverage, WeightedBlocksHoldAtTheToleranceToo) {
  for (const Machine& machine : machines()) {
    SCOPED_TRACE(machine.name);
    const Rates same = simulate(machine, 0, weighted_paired_change, 30);
    const Rates edge = simulate(machine, kTolerance, weighted_paired_change, 30);
    EXPECT_LE(same.failed, 0.01);
    EXPECT_LE(edge.failed, 0.025);
    for (const Rates& rates : {same, edge}) EXPECT_GE(rates.covered, 0.95);
  }
}

TEST(PairedCoverage, WeightedBlocksCatchMoreInTheSameTime) {
  const Machine noisy{
      "noisy", [](double work, int, Draws& r) { return work * std::exp(0.015 * r.normal()); }};
  EXPECT_GE(simulate(noisy, 0.05, weighted_paired_change, 26).failed,
            simulate(noisy, 0.05, paired_change, 26).failed + 0.05);
}

TEST(PairedChange, WeightedBlocksDecideTiesZerosAndThousandsOfBlocks) {
  const auto verdict = [](std::size_t blocks, double from, double to, double tolerance) {
    std::vector<double> candidate(blocks, to);
    candidate.back() *= 1.001;
    return is_within(weighted_paired_change(std::vector(blocks, from), candidate, Worse::Up),
                     tolerance, Worse::Up);
  };
  EXPECT_EQ(verdict(6, 1, 2, 0.03), std::nullopt);
  EXPECT_EQ(verdict(7, 1, 2, 0.03), false);
  EXPECT_EQ(verdict(20, 100, 103, 0.03), true);
  EXPECT_EQ(verdict(7, 0, 0, 0), true);
  EXPECT_EQ(verdict(7, 0, 2, 100), false);
  EXPECT_EQ(verdict(5000, 1, 1.04, 0.03), false);
}

TEST(PairedCoverage, AHundredCasesAtTheToleranceRarelyFailAnyGate) {
  constexpr int kRuns = 100;
  Draws random;
  const std::vector<Machine> all = machines();
  const auto runs_that_fail = [&](std::size_t comparisons) {
    int failed = 0;
    for (int run = 0; run < kRuns; ++run) {
      bool any = false;
      for (std::size_t i = 0; i < 100 && !any; ++i)
        any = compare(all[i % all.size()], kTolerance, comparisons, random).within == false;
      failed += any ? 1 : 0;
    }
    std::printf("corrected for %zu: %d of %d runs fail\n", comparisons, failed, kRuns);
    return failed;
  };
  EXPECT_LE(runs_that_fail(100), 3);
  EXPECT_GE(runs_that_fail(1), 30);
}

TEST(PairedCoverage, TheToleranceFromNoisePassesNineTimesInTen) {
  Draws random;
  const auto draw = [&] {
    std::vector<double> values(100);
    for (double& value : values) value = std::exp(0.05 * random.normal());
    return values;
  };
  int passed = 0;
  for (int i = 0; i < 1000; ++i) {
    const double tolerance = *tolerance_that_passes(draw(), draw(), Worse::Up);
    passed +=
        is_within(paired_change(draw(), draw(), Worse::Up), tolerance, Worse::Up) == true ? 1 : 0;
  }
  EXPECT_NEAR(passed, 900, 60);
}

TEST(History, MatchesThePredictionIntervalWorkedByHand) {
  // The logarithms are -0.1, 0 and 0.1, and t(0.975, 2) is 4.3027.
  const Estimate change = change_from_history({{std::exp(-0.1), 1, std::exp(0.1)}}, 2, Worse::Up);
  const double reach = 4.30265273 * 0.1 * std::sqrt(4.0 / 3);
  EXPECT_NEAR(change.value, 1, 1e-12);
  EXPECT_NEAR(*change.low, 2 * std::exp(-reach) - 1, 1e-6);
  EXPECT_NEAR(*change.high, 2 * std::exp(reach) - 1, 1e-6);
  EXPECT_EQ(change_from_history({{1.0}}, 2, Worse::Up).low, std::nullopt);
}

TEST(HistoryCoverage, HoldsForShortHistoriesAndAHundredCases) {
  Draws random;
  const auto draw = [&] { return std::exp(0.1 * random.normal()); };
  for (const std::size_t runs : {2, 3, 10}) {
    constexpr int kCases = 20'000;
    int covered = 0;
    int failed = 0;
    for (int i = 0; i < kCases; ++i) {
      std::vector<double> history(runs);
      for (double& value : history) value = draw();
      const double again = draw();
      const Estimate change = change_from_history(history, again, Worse::Up);
      covered += *change.low <= 0 && 0 <= *change.high ? 1 : 0;
      failed +=
          is_within(change_from_history(history, again, Worse::Up, 100), 0, Worse::Up) == false ? 1
                                                                                                : 0;
    }
    EXPECT_NEAR(covered, 0.95 * kCases, 0.006 * kCases) << runs;
    EXPECT_LE(failed, 12) << runs;  // 5 are expected: 2.5% of the 200 hundreds.
  }
}

TEST(RelativeChange, ARiseIsPositiveFromBelowZeroToo) {
  EXPECT_EQ(relative_change(-4, -3), 0.25);
}

TEST(SeemsWithin, NeedsFiveBlocksEitherWayAndSaysNothingInBetween) {
  const auto verdict = [](std::size_t within, std::size_t beyond) {
    std::vector<double> candidate(within, 1);
    candidate.resize(within + beyond, 2);
    return seems_within(std::vector<double>(candidate.size(), 1), candidate, 0.03);
  };
  EXPECT_EQ(verdict(4, 0), std::nullopt);
  EXPECT_EQ(verdict(0, 4), std::nullopt);
  EXPECT_EQ(verdict(5, 0), true);
  EXPECT_EQ(verdict(4, 1), std::nullopt);
  EXPECT_EQ(verdict(3, 2), false);
  EXPECT_EQ(verdict(18, 12), true);
}

TEST(McNemar, IsTwoSided) {
  EXPECT_NEAR(mcnemar(0, 5), 2.0 / 32, 1e-12);
}

}  // namespace
}  // namespace ikbench::stats
