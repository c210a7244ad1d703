#include <gtest/gtest.h>

#include <vector>

#include "harness/base/quantity.h"
#include "harness/workloads/device_copy/pattern.h"

namespace ikbench::device_copy {
namespace {

std::vector<std::byte> bytes_of(Pattern pattern, std::size_t size, std::size_t offset = 0) {
  std::vector<std::byte> bytes(size);
  pattern.write(bytes, offset);
  return bytes;
}

TEST(Pattern, FindsAnyOneWrongByte) {
  const Pattern pattern(7);
  constexpr std::size_t kSize = 8195;
  EXPECT_EQ(pattern.find_mismatch(bytes_of(pattern, kSize), 0), std::nullopt);
  for (const std::size_t at : {0, 7, 4095, 4096, 8192, 8194}) {
    auto bytes = bytes_of(pattern, kSize);
    bytes[at] ^= std::byte{1};
    EXPECT_EQ(pattern.find_mismatch(bytes, 0), at);
  }
}

TEST(Pattern, APieceMatchesOnlyAtItsOwnOffset) {
  const Pattern pattern(7);
  constexpr std::size_t kBeyond32Bits = (std::size_t{1} << 32) + 64;
  const auto piece = bytes_of(pattern, 64, kBeyond32Bits);
  EXPECT_EQ(pattern.find_mismatch(piece, kBeyond32Bits), std::nullopt);
  EXPECT_NE(pattern.find_mismatch(piece, 64), std::nullopt);
  EXPECT_NE(pattern.find_mismatch(piece, kBeyond32Bits + 8), std::nullopt);
}

TEST(Pattern, NeighbouringSeedsDiffer) {
  EXPECT_NE(Pattern(1).find_mismatch(bytes_of(Pattern(2), 8), 0), std::nullopt);
}

TEST(Pattern, ItsInverseDiffersInEveryBit) {
  const auto plain = bytes_of(Pattern(3), 21);
  const auto inverse = bytes_of(Pattern(3).inverted(), 21);
  for (std::size_t at = 0; at < plain.size(); ++at) EXPECT_EQ(plain[at], ~inverse[at]);
}

}  // namespace
}  // namespace ikbench::device_copy
