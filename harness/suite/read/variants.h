#pragma once

// A benchmark's `variants`.

#include <vector>

#include "harness/suite/read/benchmark.h"

namespace ikbench::suite {

/// Gives none for nullptr. Throws SuiteMistake.
std::vector<Variant> read_variants(const NodePtr& written, const Declaration& declaration,
                                   Scope& scope, Diagnostics& diagnostics);

/// Complains of axes and sampling keys that clash with the variants.
void check_beside_variants(const Benchmark& benchmark, Diagnostics& diagnostics);

/// After discovery: makes `variant` the last axis again, and each case's variants neighbours.
void bring_variants_together(std::vector<PlannedCase>& cases);

}  // namespace ikbench::suite
