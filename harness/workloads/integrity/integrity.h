#pragma once

#include <memory>

#include <ikbench/interface.h>

namespace ikbench {

std::unique_ptr<Workload> make_serve_integrity_workload();

}  // namespace ikbench
