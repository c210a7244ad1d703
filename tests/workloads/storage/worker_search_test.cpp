#include <gmock/gmock.h>

#include <map>

#include "harness/workloads/weights_load/search.h"

namespace ikbench::weights_load {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Optional;

constexpr SearchLimits kLimits{12, 100, 1000, Seconds(1000)};

Pass at_rate(std::uint64_t bytes, double rate) {
  return {bytes, Seconds(static_cast<double>(bytes) / rate)};
}

TEST(WorkerSearch, TakesTheFewestWithinFivePercentOfTheBest) {
  const std::map<std::size_t, double> rates{{1, 30}, {2, 94}, {4, 96}, {8, 100}, {12, 80}};
  std::vector<std::size_t> tried;
  const Search search = search_workers(kLimits, [&](std::size_t workers, std::uint64_t bytes) {
    tried.push_back(workers);
    return at_rate(bytes, rates.at(workers));
  });
  EXPECT_THAT(tried, ElementsAre(1, 2, 4, 8, 12, 1));
  EXPECT_EQ(search.workers, 4);
  EXPECT_EQ(search.doubt, std::nullopt);
}

TEST(WorkerSearch, ReadsFourTimesAsMuchAfterAnUnsteadyRound) {
  int calls = 0;
  const Search search = search_workers(kLimits, [&](std::size_t, std::uint64_t bytes) {
    return at_rate(bytes, ++calls == 1 ? 94 : 100);
  });
  EXPECT_EQ(search.levels.back().pass.bytes, 400);
  EXPECT_EQ(search.workers, 1);
  EXPECT_EQ(search.doubt, std::nullopt);
}

TEST(WorkerSearch, GivesNoAnswerWhenTheFilesOrTheBudgetRunOut) {
  double rate = 100;
  const auto slowing = [&](std::size_t, std::uint64_t bytes) {
    return at_rate(bytes, rate *= 0.98);
  };
  const Search whole = search_workers(kLimits, slowing);
  EXPECT_EQ(whole.levels.back().pass.bytes, 1000);
  EXPECT_THAT(whole.doubt, Optional(HasSubstr("too small")));
  const Search hurried = search_workers({12, 100, 1000, Seconds(20)}, slowing);
  EXPECT_EQ(hurried.levels.back().pass.bytes, 100);
  EXPECT_THAT(hurried.doubt, Optional(HasSubstr("budget")));
}

}  // namespace
}  // namespace ikbench::weights_load
