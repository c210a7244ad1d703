#pragma once

// A node as Slurm describes it, and whether it can take a job.

#include <cstdint>
#include <optional>
#include <string>

namespace ikbench::slurm {

struct Node {
  std::string name;
  /// Empty for a node that was asked for and that Slurm does not list. `reason` then says so.
  std::string partition;
  /// The state with at most one mark, as in "idle~".
  std::string state;
  /// The state with every flag, as in "idle+maintenance+powered_down". Empty before Slurm 21.08.
  std::string flags;
  /// As in "gpu:h100:8(S:0-1),nic:2".
  std::string gres;
  std::string reason;
};

/// The states that the user has asked to run in.
struct Permissions {
  bool in_reservation = false;
  bool power_up = false;
};

struct Obstacle {
  std::string reason;
  /// The node would take a job, and boot for it.
  bool is_powered_down = false;
};

/// Why the node is to get no job.
std::optional<Obstacle> obstacle_of(const Node& node, const Permissions& permissions);

/// Of all types.
std::uint64_t count_gpus(const Node& node);

}  // namespace ikbench::slurm
