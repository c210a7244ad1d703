#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>

namespace ikbench {

/// Seeded, and the same with every standard library, so that a failure can be had again.
class Chance {
 public:
  explicit Chance(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }
  std::size_t below(std::size_t count) { return engine_() % count; }

  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace ikbench
