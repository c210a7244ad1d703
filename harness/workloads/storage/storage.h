#pragma once

#include <memory>

#include "harness/types/workload.h"

namespace ikbench {

std::unique_ptr<Workload> make_storage_workload();

}  // namespace ikbench
