#pragma once

#include <string>

#include "harness/analysis/stored_run.h"
#include "harness/core/workload.h"

namespace ikbench::cli {

/// A config whose gates hold other machines to this one's inventory, and to its figures less
/// `tolerance`. Throws Mistake unless the run was of a good machine.
std::string write_config(const analysis::StoredRun& stored, double tolerance,
                         const Registry& registry);

}  // namespace ikbench::cli
