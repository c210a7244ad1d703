#pragma once

// Reading a step's elements a piece at a time, so that a dump may be larger than memory.

#include <cstdint>
#include <optional>
#include <string>

#include "harness/workloads/tensor_trace/dump.h"

namespace ikbench::tensor_trace {

bool can_scan(const std::string& dtype);

struct Difference {
  /// The largest between two elements, or between two statistics where a side has only those.
  double largest = 0;
  /// The largest as a share of the reference's largest magnitude in the same row, or in the whole
  /// step where a side has only statistics.
  double relative = 0;
  /// The row that has that share, unless there are only statistics.
  std::optional<std::uint64_t> row;
  /// Why no figure can tell how they differ.
  std::optional<std::string> mismatch;
};

/// Fills in the step's statistics. Throws std::runtime_error.
void scan(Step& step);
/// Likewise, and compares it with `reference` in the same pass.
Difference scan_against(Step& step, Step reference);

}  // namespace ikbench::tensor_trace
