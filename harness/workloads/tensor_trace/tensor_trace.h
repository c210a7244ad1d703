#pragma once

#include <memory>

#include "harness/core/workload.h"

namespace ikbench {

std::unique_ptr<Workload> make_tensor_trace_workload();

}  // namespace ikbench
