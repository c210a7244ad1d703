#pragma once

// Calibration, warm-up and the stopping rule of a looped case.

#include <ikbench/interface.h>

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "harness/types/plan.h"

namespace ikbench::runner {

struct Timing {
  /// Of one iteration, as the loop reports it.
  Seconds time{0};
  /// Of the whole sample, set-up included.
  Seconds wall{0};
  Sample metrics;

  /// Appends the time and each metric to its list.
  void add_to(std::map<std::string, Samples>& lists) const;
};

/// The case under measurement. The sampler keeps time by adding up `wall`.
struct LoopDriver {
  std::function<Timing(std::int64_t iterations)> sample;
  std::function<void()> start_measuring;
  /// Until the case's time-out.
  std::function<Seconds()> time_left;
};

struct Sampled {
  /// With `time`. Each has one value for each sample that reported it.
  std::map<std::string, Samples> metrics;
  std::int64_t iterations = 1;
  std::int64_t warmup_samples = 0;
  /// "samples", "interval", "budget", "timeout" or "limit".
  std::string stopped_by;
};

/// Calibrates, warms up and starts measuring. Gives the iterations for a sample.
std::int64_t warm_up(const LoopDriver& loop, const Sampling& sampling,
                     const Declaration& declaration);

/// Does that first.
Sampled take_samples(const LoopDriver& loop, const Sampling& sampling,
                     const Declaration& declaration);

}  // namespace ikbench::runner
