#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "harness/base/quantity.h"
#include "harness/workloads/storage/random.h"

namespace ikbench::storage {

/// The content of a scratch file. Each 512-byte sector is random bytes that vouch for themselves:
///
///   word 0   a tag of the file, the sector's offset and words 1 and 3
///   word 1   which writer wrote it and in which write, masked
///   word 2   a checksum of the rest, as it differs from word 3
///
/// So any sector can be verified, whatever was written before. A buffer is made ready for another
/// write by flipping the same bits in all the rest's words: that is quick, keeps the checksum, and
/// leaves no run of bytes that a compressor has seen.
///
/// Every span is a whole number of sectors, and `offset` is its place in the file.
class Sectors {
 public:
  static constexpr std::size_t kSize = 512;

  explicit Sectors(std::uint64_t file_seed) : key_(scramble(file_seed)) {}

  static void randomise(std::span<std::byte> bytes, Random& random);
  void stamp(std::span<std::byte> bytes, std::uint64_t offset, std::uint32_t writer,
             std::uint32_t serial) const;

  /// The offset of the first sector that is damaged or misplaced, or is not by `writer`.
  std::optional<std::uint64_t> find_fault(std::span<const std::byte> bytes, std::uint64_t offset,
                                          std::optional<std::uint32_t> writer = {}) const;

 private:
  std::uint64_t mask_at(std::uint64_t offset) const { return scramble(key_ + offset); }

  std::uint64_t key_;
};

}  // namespace ikbench::storage
