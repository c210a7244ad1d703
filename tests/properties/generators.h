#pragma once

// Draws from RapidCheck's generators, so that a failing case is shrunk.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cstdint>
#include <initializer_list>

namespace ikbench {

/// At the nominal size, since RapidCheck would otherwise begin with small numbers only.
inline std::uint64_t any_bits() {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>());
}

inline std::size_t any_below(std::size_t count) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, count));
}

template <typename T>
T any_of(std::initializer_list<T> choices) {
  return choices.begin()[any_below(choices.size())];
}

}  // namespace ikbench
