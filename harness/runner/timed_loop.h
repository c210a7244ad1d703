#pragma once

#include <ikbench/interface.h>
#include <ikbench/units.h>

#include <cstdint>

namespace ikbench::runner {

/// Runs one sample of `loop` on Google Benchmark, and gives the time of one iteration: finite and
/// positive. Rethrows what the loop threw.
Seconds time_one_sample(Loop& loop, std::int64_t iterations, bool manual_time);

}  // namespace ikbench::runner
