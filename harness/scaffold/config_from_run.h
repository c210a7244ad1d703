#pragma once

#include <string>

#include "harness/records/stored_run.h"
#include "harness/types/registry.h"

namespace ikbench::scaffold {

/// A config whose gates hold other machines to this one's inventory, and to its figures less
/// `tolerance`. Throws Mistake unless the run was of a good machine.
std::string write_config(const records::StoredRun& stored, double tolerance,
                         const Registry& registry);

}  // namespace ikbench::scaffold
