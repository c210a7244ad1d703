#pragma once

#include <ikbench/json.h>

#include "harness/types/registry.h"

namespace ikbench::suite {

/// The JSON Schema (draft-07) of suites and configs, for editors. It accepts the usual spellings,
/// but cannot find every mistake that `ikbench list` does.
Json suite_schema(const Registry& registry);

}  // namespace ikbench::suite
