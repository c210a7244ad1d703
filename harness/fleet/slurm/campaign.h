#pragma once

// One job on each node, from submitting them until each has ended or is given up.

#include <ikbench/units.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace ikbench::slurm {

struct Campaign {
  std::optional<std::string> nodelist;
  std::optional<std::string> partition;
  /// The jobs run in it and, without a nodelist, on its nodes.
  std::optional<std::string> reservation;
  /// Whether a node that is powered down gets a job, which boots it.
  bool power_up = false;
  /// For sbatch.
  std::vector<std::string> options;
  Seconds deadline{0};
  /// Each node's gains its label and a JSON report, which tells us its run.
  std::vector<std::string> command;
  /// A folder that every node can write to, for the jobs' logs and reports.
  std::filesystem::path logs;
  /// Given a line for the user whenever something happens.
  std::function<void(const std::string&)> tell;
};

struct NodeResult {
  std::string node;
  /// The id of its run; and why it has none, or why that was cut short.
  std::optional<std::string> run;
  std::string absence;
};

/// An interrupting signal cancels the jobs. Throws Mistake if none could be submitted.
std::vector<NodeResult> run_campaign(const Campaign& campaign);

}  // namespace ikbench::slurm
