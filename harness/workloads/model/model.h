#pragma once

#include <memory>

#include "harness/types/workload.h"

namespace ikbench {

std::unique_ptr<Workload> make_model_workload();

}  // namespace ikbench
