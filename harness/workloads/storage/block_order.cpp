#include "harness/workloads/storage/block_order.h"

#include <bit>

#include "harness/workloads/storage/random.h"

namespace ikbench::storage {

BlockOrder::BlockOrder(std::uint64_t count, std::optional<std::uint64_t> seed)
    : count_(count),
      shuffled_(seed.has_value()),
      bits_(static_cast<int>(std::bit_width(count - 1))) {
  Random random(seed.value_or(0));
  for (std::uint64_t& key : keys_) key = random.next();
}

std::uint64_t BlockOrder::next() {
  if (position_ == count_) position_ = 0;
  std::uint64_t block = position_++;
  if (!shuffled_) return block;
  // Walking the cycle until it is back in range keeps the mapping one-to-one (Black and Rogaway).
  do {
    block = shuffle(block);
  } while (block >= count_);
  return block;
}

BlockOrder BlockOrder::opposite() const {
  BlockOrder other = *this;
  other.position_ = (position_ + count_ / 2) % count_;
  return other;
}

/// Each step is one-to-one on numbers of `bits_` bits.
std::uint64_t BlockOrder::shuffle(std::uint64_t index) const {
  const std::uint64_t mask = (std::uint64_t{1} << bits_) - 1;
  for (const std::uint64_t key : keys_) {
    index = (index * 0xD6E8FEB86659FD93 + key) & mask;
    index ^= index >> (bits_ / 2 + 1);
  }
  return index;
}

}  // namespace ikbench::storage
