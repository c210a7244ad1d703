#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "harness/suite/expand/expansion.h"

namespace ikbench::suite {

/// Finds the rows of `exclude` that drop a case, without trying each row on each case.
class ExclusionIndex {
 public:
  explicit ExclusionIndex(const Expanded& expanded);

  /// Their places in the benchmark's `exclusions`.
  std::vector<std::size_t> rows_for(const PlannedCase& planned) const;

 private:
  const Expanded& expanded_;
  /// By axis and matching key. A row is filed under the one of its axes that tells most rows apart.
  std::map<std::string, std::unordered_map<std::string, std::vector<std::size_t>>> rows_;
};

}  // namespace ikbench::suite
