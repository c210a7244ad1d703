#include "harness/workloads/pinned_limit/search.h"

#include <gtest/gtest.h>

#include <vector>

namespace ikbench::pinned_limit {
namespace {

constexpr std::uint64_t kMiB = 1 << 20;

TEST(PinnedSearch, DoublesAndThenBisects) {
  std::vector<std::uint64_t> tried;
  const auto found = largest_that_fits(4096 * kMiB, [&tried](std::uint64_t size) {
    tried.push_back(size / kMiB);
    return size <= 300 * kMiB;
  });
  EXPECT_EQ(found, 288 * kMiB);
  EXPECT_EQ(tried, (std::vector<std::uint64_t>{128, 256, 512, 384, 320, 288}));
}

TEST(PinnedSearch, IsWithin32MiBOfAnyLimitAndNeverTriesPastTheCap) {
  for (const std::uint64_t cap : {1 * kMiB, 100 * kMiB, 128 * kMiB, 1000 * kMiB + 1}) {
    for (std::uint64_t limit = 0; limit < 1100 * kMiB; limit += 7 * kMiB) {
      const auto found = largest_that_fits(cap, [&](std::uint64_t size) {
        EXPECT_LE(size, cap);
        return size <= limit;
      });
      if (limit >= cap) {
        EXPECT_EQ(found, cap);
      } else {
        EXPECT_LE(found, limit);
        EXPECT_LT(limit - found, 32 * kMiB);
      }
    }
  }
}

}  // namespace
}  // namespace ikbench::pinned_limit
