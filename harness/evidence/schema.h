#pragma once

#include <ikbench/json.h>

#include <string>
#include <vector>

namespace ikbench::evidence {

struct Violation {
  /// "identity.gpu.count", "metrics[2]".
  std::string place;
  /// The schema's keyword that it breaks.
  std::string keyword;
  /// Follows the place: "is no integer".
  std::string message;
};

/// Where a record departs from schemas/evidence.v2.json: at most ten places for each keyword.
std::vector<Violation> find_violations(const Json& record);

/// Whether the schema lists `value` for that key of a record, such as "kind".
bool is_listed(const char* key, const std::string& value);

/// A record's whole `identity` from its known parts, with null for each required key that is left
/// out. Throws std::invalid_argument for a key or a value that the format does not allow.
Json complete_identity(const Json& known);

}  // namespace ikbench::evidence
