#pragma once

// What tolerance a machine can gate at, from comparing each case with itself.

#include <vector>

#include "harness/records/stored_run.h"
#include "harness/types/noise.h"

namespace ikbench::analysis {

/// Runs each case `rounds` times in fresh workers, and once paired with itself. Of a benchmark's
/// variants only the first is used.
Plan plan_for_noise(const Plan& plan, std::size_t rounds);

/// For a run of such a plan: each gated metric of each case, or else its main one.
std::vector<Noise> read_noise(const records::StoredRun& stored);

}  // namespace ikbench::analysis
