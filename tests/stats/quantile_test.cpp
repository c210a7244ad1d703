#include "harness/stats/quantile.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <vector>

#include "harness/stats/mean.h"

namespace ikbench::stats {
namespace {

std::vector<double> one_to(std::size_t n) {
  std::vector<double> values(n);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

bool is_closed(const Estimate& estimate) {
  return estimate.low && estimate.high;
}

TEST(Quantile, ClosesAt6And72And368Samples) {
  EXPECT_EQ(samples_to_close(0.5), 6);
  EXPECT_EQ(samples_to_close(0.95), 72);
  EXPECT_EQ(samples_to_close(0.99), 368);
  for (const double p : {0.001, 0.05, 0.3, 0.5, 0.9, 0.95, 0.99, 0.999}) {
    EXPECT_FALSE(is_closed(quantile(one_to(samples_to_close(p) - 1), p))) << p;
    EXPECT_TRUE(is_closed(quantile(one_to(samples_to_close(p)), p))) << p;
  }
}

TEST(Quantile, PlacesOneEndWhileTheOtherIsOpen) {
  const Estimate tail = quantile(one_to(20), 0.95);
  EXPECT_EQ(tail.low, 17);
  EXPECT_EQ(tail.high, std::nullopt);
}

TEST(Quantile, GivesTheExtremesAtZeroAndOne) {
  EXPECT_EQ(quantile(one_to(9), 0).value, 1);
  EXPECT_EQ(quantile(one_to(9), 0).low, std::nullopt);
  EXPECT_EQ(quantile(one_to(9), 1).value, 9);
  EXPECT_EQ(quantile(one_to(9), 1).high, std::nullopt);
}

TEST(Quantile, RefusesWhatHasNoAnswer) {
  EXPECT_THROW(quantile({}, 0.5), std::invalid_argument);
  for (const double p : {-0.1, 1.1, std::nan("")}) {
    EXPECT_THROW(quantile(one_to(9), p), std::invalid_argument);
    EXPECT_THROW(samples_to_close(p), std::invalid_argument);
  }
  EXPECT_THROW(mean({}), std::invalid_argument);
}

TEST(Mean, OfEqualValuesIsExactlyThatValue) {
  const Estimate estimate = mean(std::vector(11, 0.1));
  EXPECT_EQ(estimate.value, 0.1);
  EXPECT_EQ(estimate.low, 0.1);
  EXPECT_EQ(estimate.high, 0.1);
}

}  // namespace
}  // namespace ikbench::stats
