#pragma once

#include <cstdint>
#include <optional>
#include <vector>
#include "harness/os/affinity.h"

namespace ikbench::platform {

struct NumaNode {
  int id = 0;             ///< Ids can have gaps.
  std::vector<int> cpus;  ///< Those that this process may use; a node may have none.
  bool has_memory = false;
};

struct Topology {
  /// The CPUs that this process may use, best first: one thread of every core before any second
  /// thread, and last-level caches in turn.
  std::vector<int> cpus;
  /// A kernel without NUMA gives one node 0.
  std::vector<NumaNode> nodes;
  /// The sum of the distinct last-level caches of `cpus`.
  std::optional<std::uint64_t> last_level_cache;

  const NumaNode* node(int id) const;
};

/// Read once, at the first call, which must come before the calling thread is pinned.
const Topology& topology();

}  // namespace ikbench::platform
