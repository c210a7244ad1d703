#pragma once

// What a job asks sbatch for, so that it gets the whole node and Slurm lets it start.

#include <ikbench/units.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ikbench::slurm {

/// What a partition, or else the cluster, allows a job. Memory is in MiB.
struct Limits {
  std::optional<std::uint64_t> memory_per_node;
  std::optional<std::uint64_t> memory_per_cpu;
  std::optional<std::uint64_t> minutes;
};

/// What a node has for jobs.
struct Capacity {
  std::uint64_t memory = 0;  ///< In MiB.
  std::uint64_t cpus = 1;
};

struct Request {
  Seconds deadline{0};
  std::uint64_t gpus = 0;
  Limits limits;
  /// Needed only under a limit on memory.
  std::optional<Capacity> capacity;
};

/// Ours, then the user's own. We ask for nothing that those or an SBATCH_ variable already settle.
std::vector<std::string> sbatch_options(const Request& request,
                                        const std::vector<std::string>& own);

/// The one that the user's options for sbatch name, or else SBATCH_RESERVATION.
std::optional<std::string> reservation_in(const std::vector<std::string>& own);

}  // namespace ikbench::slurm
