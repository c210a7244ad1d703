#pragma once

#include <ikbench/interface.h>

#include <memory>

namespace ikbench {

/// A ServiceStarter: see harness/types/service.h.
std::unique_ptr<Fixture> start_service(const Json& service);

}  // namespace ikbench
