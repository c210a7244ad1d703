#pragma once

#include <cstddef>
#include <vector>
#include "harness/app/observer.h"
#include "harness/app/options.h"
#include "harness/types/noise.h"
#include "harness/types/registry.h"

namespace ikbench::app {

struct NoiseOptions : StoreOptions {
  Selection selection;
  std::size_t rounds = 10;
};

struct NoiseReport {
  JudgedRun run;
  /// Empty if the run was interrupted.
  std::vector<Noise> rows;
  int exit_code = 0;
};

/// Compares each case with itself. Throws Mistake or InvalidSuite.
NoiseReport measure_noise(const NoiseOptions& options, const Registry& registry,
                          Observer& observer);

}  // namespace ikbench::app
