#include "harness/runner/tally.h"

#include <gtest/gtest.h>

namespace ikbench::runner {
namespace {

/// Alone, the variants take 100 and 105. Sharing a CPU adds `cost` to each.
double change_on_a_shared_cpu(double cost, bool is_only_pair) {
  Tally tally({"cpu_time", unit::kSeconds, Better::Lower, MetricKind::Sampled}, Statistic::Median);
  tally.is_shared = true;
  tally.is_only_pair = is_only_pair;
  const auto taking = [](double time) { return Readings{{"cpu_time", Samples{time}}}; };
  tally.add(taking(100), taking(105), false);
  for (int block = 0; block < 7; ++block) tally.add(taking(100 + cost), taking(105 + cost), true);
  return tally.change(1).value;
}

TEST(Tally, TakesTheCostOfSharingOffBothVariants) {
  EXPECT_NEAR(change_on_a_shared_cpu(10, true), 0.05, 1e-9);
}

TEST(Tally, TakesOffAtMostAFifthAndNeverAdds) {
  EXPECT_NEAR(change_on_a_shared_cpu(100, true), 5.0 / 160, 1e-9);
  EXPECT_NEAR(change_on_a_shared_cpu(-10, true), 5.0 / 90, 1e-9);
}

TEST(Tally, TakesNothingOffBesideAThirdVariant) {
  EXPECT_NEAR(change_on_a_shared_cpu(10, false), 5.0 / 110, 1e-9);
}

}  // namespace
}  // namespace ikbench::runner
