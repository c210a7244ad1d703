#pragma once

#include "harness/types/registry.h"

namespace ikbench {

/// The workloads that ship with ikbench.
Registry builtin_workloads();

}  // namespace ikbench
