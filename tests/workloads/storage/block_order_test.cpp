#include "harness/workloads/storage/block_order.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <vector>

namespace ikbench::storage {
namespace {

std::vector<std::uint64_t> take(BlockOrder& order, std::size_t count) {
  std::vector<std::uint64_t> blocks(count);
  for (std::uint64_t& block : blocks) block = order.next();
  return blocks;
}

TEST(BlockOrder, SequentialStartsAgainAtTheEnd) {
  BlockOrder order(3, std::nullopt);
  EXPECT_EQ(take(order, 7), (std::vector<std::uint64_t>{0, 1, 2, 0, 1, 2, 0}));
}

TEST(BlockOrder, RandomVisitsEveryBlockOnceAPass) {
  for (const std::size_t count : {1U, 2U, 3U, 64U, 65U, 1000U, 4097U}) {
    BlockOrder order(count, count);
    const std::vector<std::uint64_t> first = take(order, count);
    EXPECT_EQ(take(order, count), first);
    std::vector<std::uint64_t> all(count);
    std::iota(all.begin(), all.end(), 0);
    EXPECT_TRUE(std::ranges::is_permutation(first, all)) << count;
  }
}

TEST(BlockOrder, RandomHasNoStrideThatADriveCouldFollow) {
  for (const std::uint64_t count : {1ULL << 18, 1ULL << 34}) {
    BlockOrder order(count, 7);
    const std::vector<std::uint64_t> blocks = take(order, 16000);
    std::map<std::uint64_t, int> strides;
    std::map<std::uint64_t, int> sixteenths;
    for (std::size_t i = 1; i < blocks.size(); ++i) {
      EXPECT_LT(++strides[blocks[i] - blocks[i - 1]], 10);
      ++sixteenths[blocks[i] * 16 / count];
    }
    for (std::uint64_t part = 0; part < 16; ++part) EXPECT_NEAR(sixteenths[part], 1000, 150);
  }
}

}  // namespace
}  // namespace ikbench::storage
