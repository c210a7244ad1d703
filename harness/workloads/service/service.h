#pragma once

#include <memory>

#include "harness/core/workload.h"

namespace ikbench {

/// A ServiceStarter: see harness/core/service.h.
std::unique_ptr<Fixture> start_service(const Value& service);

}  // namespace ikbench
