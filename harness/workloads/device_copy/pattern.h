#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace ikbench::device_copy {

/// An endless run of bytes in which no 8-byte word repeats, so that a copy which is short,
/// shifted or left over from another case cannot match it.
class Pattern {
 public:
  explicit Pattern(std::uint64_t seed);

  /// Differs from this one in every bit.
  Pattern inverted() const;

  /// `offset` is the place of `bytes` in the run, and a multiple of 8.
  void write(std::span<std::byte> bytes, std::size_t offset) const;
  /// The place in the run of the first of `bytes` that is wrong.
  std::optional<std::size_t> find_mismatch(std::span<const std::byte> bytes,
                                           std::size_t offset) const;

 private:
  std::uint64_t mask_;
};

}  // namespace ikbench::device_copy
