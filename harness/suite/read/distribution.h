#pragma once

// A parameter whose values are drawn at random, as in {distribution: uniform, min: 10, max: 90}.

#include "harness/suite/read/parameter.h"

namespace ikbench::suite {

/// `node` is a map. Throws SuiteMistake.
Setting read_distribution(const ParameterSpec& spec, const Node& node);

/// The JSON Schema of such a map, given that of one value.
Json distribution_schema(const Json& value);

}  // namespace ikbench::suite
