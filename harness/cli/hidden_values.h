#pragma once

#include "harness/core/plan.h"
#include "harness/core/workload.h"
#include "harness/evidence/store.h"

namespace ikbench::cli {

/// Gives each case a digest of every defining value that its record will not show, because the
/// value comes from the environment or is redacted. Throws Mistake.
void digest_hidden_values(Plan& plan, const Registry& registry, const evidence::Store& store);

}  // namespace ikbench::cli
