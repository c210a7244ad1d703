#pragma once

#include "harness/evidence/store.h"
#include "harness/types/plan.h"
#include "harness/types/registry.h"

namespace ikbench::app {

/// Gives each case a digest of every defining value that its record will not show, because the
/// value comes from the environment or is redacted. Throws Mistake.
void digest_hidden_values(Plan& plan, const Registry& registry, const evidence::Store& store);

}  // namespace ikbench::app
