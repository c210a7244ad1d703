#include "harness/workloads/storage/meter.h"

#include <gtest/gtest.h>

namespace ikbench::storage {
namespace {

TEST(Meter, RequestsSlowerThanAWindowGiveASteadyRate) {
  Meter meter(Seconds(20));
  for (int i = -2; i < 9; ++i)
    meter.add(Seconds(2.6 * i), Seconds(2.6 * i), Seconds(2.6 * i + 2.6));
  for (std::size_t i = 0; i < Meter::kWindows; ++i) {
    EXPECT_NEAR(meter.requests()[i], 1 / 2.6, 1e-9);
    EXPECT_NEAR(meter.in_flight()[i], 1, 1e-9);
  }
}

TEST(Meter, TheWarmUpIsLeftOutButAStallAtTheEndIsNot) {
  Meter meter(Seconds(20));
  meter.add(Seconds(-2), Seconds(-2), Seconds(-1));
  meter.add(Seconds(0.25), Seconds(0.5), Seconds(0.75));
  meter.add(Seconds(19), Seconds(19), Seconds(29));
  EXPECT_EQ(meter.latency().count(), 2);
  EXPECT_EQ(meter.latency().min(), 0.25);
  EXPECT_EQ(meter.latency().max(), 10);
  EXPECT_EQ(meter.requests().front(), 1);
  EXPECT_EQ(meter.in_flight().front(), 0.25);
  EXPECT_DOUBLE_EQ(meter.requests().back(), 0.1);
}

}  // namespace
}  // namespace ikbench::storage
