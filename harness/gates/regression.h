#pragma once

// Regression gates: a change, its interval and a tolerance → a verdict.

#include <cstddef>
#include <string>
#include <string_view>

#include "harness/gates/judge.h"
#include "harness/gates/parser.h"
#include "harness/types/comparison.h"
#include "harness/types/plan.h"

namespace ikbench::gates {

/// Reads "time" or "ttft.p95", and leaves the tolerance at zero. Throws CheckMistake.
Regression regression_of(std::string_view metric, const Measured& benchmark);

/// "time rises by at most 3%".
std::string describe(const Regression& regression);

/// The fewest blocks that can fail one of so many gated comparisons.
std::size_t blocks_needed(std::size_t comparisons);

/// The series' change, for one of so many gated comparisons. Both sides must have values.
Figure change_of(const Series& series, Comparison::Kind kind, std::size_t comparisons = 1,
                 std::optional<double> noise = std::nullopt);

Judgement judge(const Regression& regression, const Series& series, Comparison::Kind kind,
                std::size_t comparisons, bool uses_intervals);

}  // namespace ikbench::gates
