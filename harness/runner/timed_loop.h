#pragma once

#include <ikbench/interface.h>
#include <ikbench/units.h>

#include <cstdint>

namespace ikbench::runner {

/// Of one iteration.
struct LoopTimes {
  /// Finite and positive.
  Seconds time{0};
  /// Of the whole process if `process_cpu` is set, and otherwise of this thread.
  Seconds cpu{0};
};

/// Runs one sample of `loop` on Google Benchmark. Rethrows what the loop threw.
LoopTimes time_one_sample(Loop& loop, std::int64_t iterations, bool manual_time, bool process_cpu);

}  // namespace ikbench::runner
