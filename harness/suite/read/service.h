#pragma once

// A benchmark's `service`.

#include <vector>

#include "harness/suite/read/parameter.h"
#include "harness/suite/yaml/diagnostics.h"
#include "harness/types/plan.h"

namespace ikbench::suite {

/// Adds the keys of a written service that `keys` lacks, so the nearest layer comes first.
void gather_service(const NodePtr& written, Scope& scope, NamedNodes& keys,
                    Diagnostics& diagnostics);

/// `${service.port}` and `${service.url}`.
NamedNodes service_variables(const Location& location);

/// As harness/types/service.h describes it. `owner` is where to complain of what is missing.
/// Throws SuiteMistake.
Setting read_service(const NamedNodes& keys, const Node& owner, Scope& scope);

/// Reorders a benchmark's cases so that each service need start only once. Variants stay together.
void group_by_service(std::vector<PlannedCase>& cases, bool has_variants);

}  // namespace ikbench::suite
