#pragma once

// The options that several commands share.

#include <optional>
#include <string>
#include <vector>

namespace ikbench::app {

/// Which cases of which suites.
struct Selection {
  std::vector<std::string> suites;
  std::vector<std::string> configs;
  std::vector<std::string> assignments;
  std::optional<std::string> filter;
  std::vector<std::string> tags;
};

struct StoreOptions {
  std::optional<std::string> runs_dir;
  /// The whole command line.
  std::vector<std::string> arguments;
};

}  // namespace ikbench::app
