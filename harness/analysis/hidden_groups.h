#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "harness/types/plan.h"

namespace ikbench::analysis {

/// Sorts the cases of one fingerprint by the defining values that records hold only as digests.
/// Only a known difference parts two cases: neither a record from before there were digests does,
/// nor a secret's digest under another key.
class HiddenGroups {
 public:
  /// The number of the first group that the case agrees with, which may be a new one.
  std::size_t place(std::uint64_t fingerprint, const PlannedCase& planned);

 private:
  /// By the value's name and the id of the key, which is empty for what is no secret.
  using Digests = std::map<std::pair<std::string, std::string>, std::string>;
  std::map<std::uint64_t, std::vector<Digests>> groups_;
};

}  // namespace ikbench::analysis
