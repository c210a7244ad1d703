#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace ikbench::platform {

struct MemoryBudget {
  std::uint64_t bytes = 0;
  /// What sets the figure: such as "the machine", "the cgroup" or "NUMA node 1".
  std::string limited_by;
};

/// What can be used now without swapping or meeting the OOM killer: the least of what the machine
/// has available, what each enclosing cgroup and the limit on address space have left, and
/// `node`'s share if one is given.
MemoryBudget available_memory(std::optional<int> node = std::nullopt);

/// The lowest memory limit of the cgroups that hold this process.
std::optional<std::uint64_t> cgroup_memory_limit();

/// Throws Skip, with both figures, unless `bytes` fit in 90% of the available memory.
void require_memory(double bytes, std::optional<int> node = std::nullopt);

}  // namespace ikbench::platform
