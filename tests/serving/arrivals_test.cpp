#include "harness/serving/load/arrivals.h"

#include <gtest/gtest.h>

#include <cmath>

namespace ikbench::serving {
namespace {

TEST(Arrivals, HaveTheRateAndTheSpreadAskedFor) {
  // The gaps' deviation over their mean is 1 / sqrt(shape).
  const std::pair<std::optional<double>, double> kinds[] = {{std::nullopt, 0}, {1, 1}, {0.25, 2}};
  for (const auto& [shape, spread] : kinds) {
    const std::vector<Seconds> times = schedule_arrivals(20000, 50, shape, 3);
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
