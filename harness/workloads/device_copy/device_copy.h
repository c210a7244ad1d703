#pragma once

#include <memory>

#include "harness/types/workload.h"

namespace ikbench {

std::unique_ptr<Workload> make_device_copy_workload();

}  // namespace ikbench
