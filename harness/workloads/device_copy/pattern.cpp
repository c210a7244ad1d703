#include "harness/workloads/device_copy/pattern.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <random>

namespace ikbench::device_copy {
namespace {

constexpr std::size_t kWord = sizeof(std::uint64_t);
/// 2^64 over the golden ratio. It is odd, so its multiples visit every word before any repeats.
constexpr std::uint64_t kPatternStep = 0x9E3779B97F4A7C15;

}  // namespace

Pattern::Pattern(std::uint64_t seed) : mask_(std::mt19937_64(seed)()) {}

Pattern Pattern::inverted() const {
  Pattern other = *this;
  other.mask_ = ~mask_;
  return other;
}

void Pattern::write(std::span<std::byte> bytes, std::size_t offset) const {
  const std::uint64_t mask = mask_;
  std::uint64_t counter = offset / kWord * kPatternStep;
  std::size_t at = 0;
  for (; at + kWord <= bytes.size(); at += kWord, counter += kPatternStep) {
    const std::uint64_t word = counter ^ mask;
    std::memcpy(bytes.data() + at, &word, kWord);
  }
  const std::uint64_t last = counter ^ mask;
  std::memcpy(bytes.data() + at, &last, bytes.size() - at);
}

std::optional<std::size_t> Pattern::find_mismatch(std::span<const std::byte> bytes,
                                                  std::size_t offset) const {
  std::array<std::byte, 4096> expected{};
  for (std::size_t at = 0; at < bytes.size(); at += expected.size()) {
    const auto block = bytes.subspan(at, std::min(expected.size(), bytes.size() - at));
    write(expected, offset + at);
    if (std::memcmp(block.data(), expected.data(), block.size()) != 0) {
      const auto wrong = std::ranges::mismatch(block, expected).in1;
      return offset + at + static_cast<std::size_t>(wrong - block.begin());
    }
  }
  return std::nullopt;
}

}  // namespace ikbench::device_copy
