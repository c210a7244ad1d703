#pragma once

#include <cstdint>

namespace ikbench::storage {

/// A one-to-one scrambling of 64 bits: the output function of Steele, Lea and Flood's SplitMix64.
constexpr std::uint64_t scramble(std::uint64_t word) {
  word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9;
  word = (word ^ (word >> 27)) * 0x94D049BB133111EB;
  return word ^ (word >> 31);
}

/// SplitMix64, which is quick enough to fill a file faster than a disk takes it.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(scramble(seed)) {}
  std::uint64_t next() { return scramble(state_ += 0x9E3779B97F4A7C15); }
  /// From 0 up to 1.
  double share() { return static_cast<double>(next() >> 11) * 0x1p-53; }

 private:
  std::uint64_t state_;
};

}  // namespace ikbench::storage
