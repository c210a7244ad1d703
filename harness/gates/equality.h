#pragma once

// A check of equality with a count, which must hold for every sample and not only for the median.

#include <functional>
#include <optional>

#include "harness/gates/judge.h"
#include "harness/types/judged_run.h"

namespace ikbench::gates {

/// FAIL if some sample must break the equality, and otherwise UNPROVEN. Nothing unless the check is
/// an equality on a count, a size or a share whose samples differ. Every operand must have a
/// figure.
std::optional<Judgement> judge_varying_counts(
    const Check& check, const std::function<const MetricReport*(const Operand&)>& metric_of,
    bool uses_intervals);

}  // namespace ikbench::gates
