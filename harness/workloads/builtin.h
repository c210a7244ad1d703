#pragma once

#include "harness/types/workload.h"

namespace ikbench {

/// The workloads that ship with ikbench.
Registry builtin_workloads();

}  // namespace ikbench
