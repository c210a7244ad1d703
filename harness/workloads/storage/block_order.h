#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace ikbench::storage {

/// Visits each of `count` blocks once, then again in the same order. So no cache that is smaller
/// than the file and keeps the latest blocks is ever hit. It needs no memory for each block.
class BlockOrder {
 public:
  /// Without a seed the order is sequential.
  BlockOrder(std::uint64_t count, std::optional<std::uint64_t> seed);

  std::uint64_t next();
  /// The same order, from half way through.
  BlockOrder opposite() const;

 private:
  std::uint64_t shuffle(std::uint64_t index) const;

  std::uint64_t count_;
  std::uint64_t position_ = 0;
  bool shuffled_;
  int bits_;
  std::array<std::uint64_t, 3> keys_{};
};

}  // namespace ikbench::storage
