#pragma once

#include <memory>

#include <ikbench/interface.h>

namespace ikbench {

std::unique_ptr<Workload> make_model_workload();

}  // namespace ikbench
