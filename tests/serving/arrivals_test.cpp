#include "harness/serving/load/arrivals.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace ikbench::serving {
namespace {

std::vector<Seconds> all_of(const std::vector<Stage>& stages, std::optional<double> shape) {
  Arrivals arrivals(stages, shape, 3);
  std::vector<Seconds> times;
  while (const auto time = arrivals.next()) times.push_back(*time);
  return times;
}

TEST(Arrivals, FollowARampAndPassOverAPause) {
  const std::vector<Stage> stages{{Seconds(0), Seconds(10), 0, 100},
                                  {Seconds(10), Seconds(5), 0, 0},
                                  {Seconds(15), Seconds(10), 100, 20}};
  const auto before = [](const std::vector<Seconds>& times, double time) {
    return static_cast<double>(std::ranges::lower_bound(times, Seconds(time)) - times.begin());
  };
  const std::vector<Seconds> even = all_of(stages, std::nullopt);
  EXPECT_NEAR(before(even, 5), 125, 1);
  EXPECT_NEAR(before(even, 20), 500 + 400, 1);
  for (const std::vector<Seconds>& times : {even, all_of(stages, 1)}) {
    EXPECT_TRUE(std::ranges::is_sorted(times));
    EXPECT_EQ(before(times, 10), 500);
    EXPECT_EQ(before(times, 15), 500);
    EXPECT_EQ(before(times, 25), 1100);
  }
}

TEST(Plateaus, ClimbARampByEqualSteps) {
  const std::vector<Stage> stages{{Seconds(0), Seconds(4), 0, 3}, {Seconds(4), Seconds(3), 3, 1}};
  std::vector<std::size_t> seen;
  for (Plateau each{0, Seconds(0)}; each.until;) {
    const Seconds now = *each.until;
    each = plateau_at(stages, now);
    seen.push_back(each.concurrency);
    EXPECT_EQ(each.until.value_or(now + Seconds(1)), now + Seconds(1));
  }
  EXPECT_EQ(seen, (std::vector<std::size_t>{0, 1, 2, 3, 3, 2, 1, 0}));
}

TEST(Arrivals, HaveTheRateAndTheSpreadAskedFor) {
  // The gaps' deviation over their mean is 1 / sqrt(shape).
  const std::pair<std::optional<double>, double> kinds[] = {{std::nullopt, 0}, {1, 1}, {0.25, 2}};
  for (const auto& [shape, spread] : kinds) {
    const std::vector<Seconds> times = all_of({{Seconds(0), Seconds(400), 50, 50}}, shape);
    EXPECT_EQ(times.front(), Seconds(0));
    EXPECT_NEAR(times.back().count(), 400, 0.5);
    double squares = 0;
    for (std::size_t i = 1; i < times.size(); ++i)
      squares += std::pow((times[i] - times[i - 1]).count() * 50 - 1, 2);
    EXPECT_NEAR(std::sqrt(squares / 20000), spread, 0.1);
  }
}

}  // namespace
}  // namespace ikbench::serving
