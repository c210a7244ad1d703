#pragma once

#include <cstdint>

namespace ikbench::stats {

/// The chance that a 95% interval misses on one given side.
inline constexpr double kTail = 0.025;

/// Where the ends of a distribution-free interval lie among n rising values: `from_bottom` 1 is
/// the least value, `from_top` 1 the greatest, and 0 an end that cannot be placed.
struct Ranks {
  std::uint64_t from_bottom = 0;
  std::uint64_t from_top = 0;
};

/// The innermost ranks that each miss the quantile `p` with a chance of at most `tail`. The number
/// of values below a quantile is binomial (Thompson, 1936). Takes time in proportion to √n.
Ranks interval_ranks(std::uint64_t n, double p, double tail = kTail);

}  // namespace ikbench::stats
