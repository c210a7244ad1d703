#pragma once

#include <memory>

#include <ikbench/interface.h>

namespace ikbench {

std::unique_ptr<Workload> make_weights_load_workload();

}  // namespace ikbench
