#pragma once

// Each command takes its parsed options and gives the exit code. A Mistake is bad usage.

#include <optional>
#include <string>
#include <vector>

#include "harness/core/workload.h"

namespace ikbench::cli {

inline constexpr int kBadUsage = 2;
inline constexpr int kFault = 4;

/// Which cases of which suites.
struct Selection {
  std::vector<std::string> suites;
  std::vector<std::string> configs;
  std::vector<std::string> assignments;
  std::optional<std::string> filter;
  std::vector<std::string> tags;
};

struct RunOptions {
  Selection selection;
  std::vector<std::string> labels;
  std::vector<std::string> reports;
  std::optional<std::string> runs_dir;
  bool allow_unproven = false;
  /// The whole command line.
  std::vector<std::string> arguments;
};

struct WorkloadsOptions {
  std::optional<std::string> name;
  bool schema = false;
  bool markdown = false;
};

int run(const RunOptions& options, const Registry& registry);
int list(const Selection& selection, const Registry& registry);
int workloads(const WorkloadsOptions& options, const Registry& registry);

}  // namespace ikbench::cli
