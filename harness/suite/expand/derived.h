#pragma once

#include "harness/suite/expand/expansion.h"

namespace ikbench::suite {

/// Reads the benchmark's `derive` into its plan, and adds the metrics to `measured`. A formula may
/// use those before it. Throws SuiteMistake.
void read_derived(Benchmark& benchmark, gates::Measured& measured, Diagnostics& diagnostics);

}  // namespace ikbench::suite
