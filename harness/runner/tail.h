#pragma once

#include <ikbench/result.h>

#include <optional>
#include <string>

#include "harness/types/comparison.h"

namespace ikbench::runner {

/// Says so if a minority of the candidate's samples, which its median does not show, is far worse
/// than the baseline's median, and clearly more of them than of the baseline's own.
std::optional<std::string> describe_tail(const Series& series, const Samples& baseline,
                                         const Samples& candidate);

}  // namespace ikbench::runner
