#pragma once

#include "harness/core/workload.h"

namespace ikbench {

/// The workloads that ship with ikbench.
Registry builtin_workloads();

}  // namespace ikbench
