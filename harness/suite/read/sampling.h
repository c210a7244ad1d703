#pragma once

// The keys that say how a case is sampled: `warmup`, `samples`, `budget` and the like.

#include <ikbench/workload.h>

#include <string_view>

#include "harness/suite/read/variables.h"
#include "harness/types/plan.h"

namespace ikbench::suite {

/// `paired` says that the benchmark has variants.
bool sampling_key_applies(std::string_view sampling_key, const Declaration& declaration,
                          bool paired);

/// Throws SuiteMistake.
Sampling read_sampling(const NamedNodes& keys, Scope& scope);

}  // namespace ikbench::suite
