#pragma once

#include <ikbench/json.h>

namespace ikbench::evidence {

/// A record's whole `identity` from its known parts, with null for each required key that is
/// left out. Throws std::invalid_argument for a key or a value that the format does not allow.
Json complete_identity(const Json& known);

}  // namespace ikbench::evidence
