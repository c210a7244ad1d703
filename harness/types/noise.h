#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace ikbench {

/// A tolerance is the least with which identical code passes nine times in ten.
struct Noise {
  std::string case_id;
  std::string metric;
  /// Why there are no figures.
  std::string reason;
  std::size_t blocks = 0;
  std::optional<double> paired_tolerance;
  /// The 95% bound on the change between two runs: a gate's `noise`.
  std::optional<double> between_runs;
  std::optional<double> one_run_tolerance;
  /// Against as many runs as there were rounds.
  std::optional<double> history_tolerance;
};

}  // namespace ikbench
