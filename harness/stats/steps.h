#pragma once

// Where a series moved to a new level and stayed there.

#include <cstddef>
#include <span>
#include <vector>

namespace ikbench::stats {

/// Fewer values at a level are a spike.
inline constexpr std::size_t kShortestLevel = 3;

struct Step {
  /// The first value at the new level.
  std::size_t index = 0;
  /// The medians of the two levels.
  double before = 0;
  double after = 0;
};

struct Shape {
  std::vector<Step> steps;
  /// The values that lie far from their neighbours.
  std::vector<std::size_t> spikes;
};

/// A change of less than `tolerance`, as a share, is neither.
Shape shape_of(std::span<const double> series, double tolerance);

}  // namespace ikbench::stats
