#pragma once

#include <memory>

#include <ikbench/interface.h>

namespace ikbench {

std::unique_ptr<Workload> make_serve_workload();
std::unique_ptr<Workload> make_serve_capacity_workload();

}  // namespace ikbench
