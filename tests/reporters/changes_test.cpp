#include "reporters/changes.h"

#include <gtest/gtest.h>

#include "reporters/summary.h"

namespace ikbench::reporters {
namespace {

std::string_view direction(Better better, const std::optional<Figure>& change) {
  return describe_direction({.better = better, .change = change});
}

TEST(Changes, ADirectionNeedsTheWholeInterval) {
  const Figure rise{0.05, 9, true, 0.01, 0.09};
  const Figure fall{-0.05, 9, true, std::nullopt, -0.01};
  EXPECT_EQ(direction(Better::Lower, rise), "worse");
  EXPECT_EQ(direction(Better::Higher, rise), "better");
  EXPECT_EQ(direction(Better::Lower, fall), "better");
  EXPECT_EQ(direction(Better::Higher, fall), "worse");
  EXPECT_EQ(direction(Better::Neither, rise), "changed");
  EXPECT_EQ(direction(Better::Lower, Figure{0.05, 9, true, -0.01, 0.09}), "no clear change");
  EXPECT_EQ(direction(Better::Lower, Figure{0.5, 2, true}), "too few to tell");
  EXPECT_EQ(direction(Better::Lower, Figure{0}), "same");
  EXPECT_EQ(direction(Better::Lower, std::nullopt), "not measured");
}

TEST(Changes, AnEmptySideHasNoMedian) {
  EXPECT_EQ(median_of({}), std::nullopt);
  EXPECT_EQ(format_side(median_of({}), unit::kSeconds), "-");
  EXPECT_EQ(median_of({9, 1, 2}), 2);
  EXPECT_EQ(median_of({9, 1, 2, 4}), 3);
}

TEST(Changes, AGateGivesItsChangeOnce) {
  GateReport gate{.reason = "too slow", .change = Figure{0.05, 9, true, 0.04, 0.06}};
  EXPECT_EQ(explain(gate), "change +5.0% [+4.0%, +6.0%]: too slow");
  gate.reason = "time +5.0% [+4.0%, +6.0%] is too slow";
  EXPECT_EQ(explain(gate), gate.reason);
}

}  // namespace
}  // namespace ikbench::reporters
