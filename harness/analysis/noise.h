#pragma once

// What tolerance a machine can gate at, from comparing each case with itself.

#include <optional>
#include <string>
#include <vector>

#include "harness/analysis/stored_run.h"

namespace ikbench::analysis {

/// Runs each case `rounds` times in fresh workers, and once paired with itself. Of a benchmark's
/// variants only the first is used.
Plan plan_for_noise(const Plan& plan, std::size_t rounds);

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

/// For a run of such a plan: each gated metric of each case, or else its main one.
std::vector<Noise> read_noise(const StoredRun& stored);

}  // namespace ikbench::analysis
