#pragma once

// What a plan says must stay out of its records.

#include "harness/evidence/redactor.h"
#include "harness/types/plan.h"
#include "harness/types/registry.h"

namespace ikbench::app {

/// Also hides the environment variables that benchmarks read, the credentials in URLs, and the
/// suite's own variables, axes and `env` entries that have secret names. It leaves the names by
/// which gates find their figures.
evidence::Redactor redactor_for(const Plan& plan, const Registry& registry);

/// Gives the cases the ids that their records will have. Throws Mistake if two become one.
void redact_ids(Plan& plan, const evidence::Redactor& redactor);

}  // namespace ikbench::app
