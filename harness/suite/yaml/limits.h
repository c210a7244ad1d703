#pragma once

#include <cstddef>

namespace ikbench::suite {

inline constexpr std::size_t kLargestFile = 4 << 20;
inline constexpr std::size_t kDeepestNesting = 64;
inline constexpr std::size_t kDeepestIncludes = 16;
/// These two hold once aliases and variables are expanded.
inline constexpr std::size_t kMostNodes = 1'000'000;
inline constexpr std::size_t kMostText = 64 << 20;
inline constexpr std::size_t kMostCases = 100'000;
inline constexpr std::size_t kMostAxes = 1000;
/// In bytes, for a run. Values, cases and gates multiply each other, each within its own limit.
inline constexpr std::size_t kLargestPlan = 512 << 20;
/// In bytes. std::regex, which --filter uses, overflows the stack on much longer text.
inline constexpr std::size_t kLongestId = 4096;
inline constexpr std::size_t kMostSamples = 100'000;

}  // namespace ikbench::suite
