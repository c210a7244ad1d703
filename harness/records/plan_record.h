#pragma once

#include "harness/base/fields.h"
#include "harness/types/plan.h"

namespace ikbench {

void fields(auto& field, Sampling& sampling) {
  field.sparse("warmup_count", sampling.warmup_count);
  field.sparse("warmup_time", sampling.warmup_time);
  field.sparse("samples", sampling.samples);
  field.sparse("iterations", sampling.iterations);
  field.sparse("budget", sampling.budget);
  field.sparse("timeout", sampling.timeout);
  field.sparse("samples_needed", sampling.samples_needed);
  field.sparse("whole_budget", sampling.whole_budget);
  field.sparse("together", sampling.together);
}

namespace records {

/// The `data` of a plan's record.
Json store_plan(const Plan& plan);
/// Gives a plan that can be judged but not run. Throws std::runtime_error.
Plan restore_plan(const Json& data);

/// Null for an empty check.
Json store_check(const Check& check);
/// Throws std::runtime_error unless both expressions are well formed.
Check restore_check(const Json& stored);

}  // namespace records
}  // namespace ikbench
