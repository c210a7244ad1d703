#pragma once

#include <ikbench/interface.h>

#include <optional>
#include <string>

#include "harness/types/plan.h"

namespace ikbench::runner {

/// Asks a fresh worker for the values of `parameter`. A crash or a hang comes back as an error.
/// It waits for the case's `timeout`, and a minute at most.
Discovery discover(const Workload& workload, const std::string& parameter, const Json& parameters,
                   std::optional<Seconds> timeout);

}  // namespace ikbench::runner
