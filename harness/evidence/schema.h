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

}  // namespace ikbench::evidence
