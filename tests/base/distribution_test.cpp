#include <gtest/gtest.h>
#include <ikbench/distribution.h>

#include <cmath>

#include "harness/base/json.h"

namespace ikbench {
namespace {

TEST(Distribution, PutsAValueInANarrowBucketThatHoldsIt) {
  for (int step = 0; step < 100; ++step) {
    const double value = 1e-9 * std::pow(1.37, step);
    Distribution one;
    one.add(Seconds(0), value);
    const int bucket = one.windows().front().buckets.begin()->first;
    EXPECT_LE(Distribution::lower_edge(bucket), value);
    EXPECT_GT(Distribution::lower_edge(bucket + 1), value);
    EXPECT_LE(Distribution::lower_edge(bucket + 1), Distribution::lower_edge(bucket) * 257 / 256);
  }
}

TEST(Distribution, StaysBoundedAndMergesAsIfAddedInOne) {
  Distribution whole;
  Distribution early;
  Distribution late;
  for (int second = 0; second < 10'000; ++second) {
    whole.add(Seconds(second), second % 7);
    (second < 100 ? early : late).add(Seconds(second), second % 7);
  }
  EXPECT_LE(whole.windows().size(), Distribution::kMostWindows);
  EXPECT_EQ(std::tuple(whole.count(), whole.min(), whole.max()), std::tuple(10'000, 0, 6));
  early.merge(late);
  EXPECT_EQ(canonical_json(early.to_json()), canonical_json(whole.to_json()));
  EXPECT_EQ(canonical_json(Distribution::from_json(whole.to_json()).to_json()),
            canonical_json(whole.to_json()));
}

TEST(Distribution, RefusesWhatCannotBeAMeasurement) {
  Distribution distribution;
  EXPECT_ANY_THROW(distribution.add(Seconds(0), -1));
  EXPECT_ANY_THROW(distribution.add(Seconds(0), NAN));
  EXPECT_ANY_THROW(distribution.add(Seconds(INFINITY), 1));
  EXPECT_EQ(distribution.count(), 0);
}

}  // namespace
}  // namespace ikbench
