#include "harness/workloads/storage/sectors.h"

#include <gtest/gtest.h>

#include <vector>

namespace ikbench::storage {
namespace {

constexpr std::uint64_t kOffset = 5ULL << 32;

std::vector<std::byte> written_by(std::uint32_t writer, std::uint32_t serial = 0) {
  std::vector<std::byte> bytes(2 * Sectors::kSize);
  Random random(1);
  Sectors::randomise(bytes, random);
  Sectors(9).stamp(bytes, kOffset, writer, serial);
  return bytes;
}

TEST(Sectors, AnyChangedByteIsFound) {
  std::vector<std::byte> bytes = written_by(3);
  ASSERT_EQ(Sectors(9).find_fault(bytes, kOffset, 3), std::nullopt);
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    bytes[at] ^= std::byte{16};
    EXPECT_EQ(Sectors(9).find_fault(bytes, kOffset), kOffset + at / 512 * 512) << at;
    bytes[at] ^= std::byte{16};
  }
}

TEST(Sectors, ZerosAndSectorsFromElsewhereAreFound) {
  EXPECT_EQ(Sectors(9).find_fault(std::vector<std::byte>(512), 0), 0);
  EXPECT_EQ(Sectors(9).find_fault(written_by(3), kOffset + 512), kOffset + 512);
  EXPECT_EQ(Sectors(9).find_fault(written_by(3), 1ULL << 32), 1ULL << 32);
  EXPECT_EQ(Sectors(8).find_fault(written_by(3), kOffset), kOffset);
  EXPECT_EQ(Sectors(9).find_fault(written_by(3), kOffset, 4), kOffset);
}

TEST(Sectors, RewritingABlockChangesIt) {
  EXPECT_NE(written_by(3, 1), written_by(3, 2));
}

}  // namespace
}  // namespace ikbench::storage
