#pragma once

#include <memory>

#include <ikbench/interface.h>

namespace ikbench {

std::unique_ptr<Workload> make_pinned_limit_workload();

}  // namespace ikbench
