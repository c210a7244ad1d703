#pragma once

#include "harness/app/references.h"
#include "harness/types/plan.h"
#include "harness/types/registry.h"

namespace ikbench::app {

/// Puts the earlier result in place of each parameter that names one. Throws Mistake if it is not
/// there, or does not verify.
void fetch_named_records(Plan& plan, const Registry& registry, const References& references);

}  // namespace ikbench::app
