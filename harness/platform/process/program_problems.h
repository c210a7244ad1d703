#pragma once

#include <vector>

#include "harness/core/workload.h"

namespace ikbench::process {

/// The mistakes in the parameters `run` and `env` that show without looking at the machine.
std::vector<Problem> program_problems(const Parameters& parameters);

}  // namespace ikbench::process
