#pragma once

// The gates that set a metric against other results: `regression` and `outlier`.

#include "harness/suite/expand/gate.h"

namespace ikbench::suite {

/// Fills in the gate's outlier and its text. Throws SuiteMistake.
void read_outlier(Gate& gate, const Node& node, const Catalogue& catalogue,
                  Diagnostics& diagnostics);
/// Fills in the gate's regression and its text. Throws SuiteMistake.
void read_regression(Gate& gate, const Node& node, const Catalogue& catalogue,
                     Diagnostics& diagnostics);

/// Warns of a paired gate whose benchmark's `samples` or `budget` can never decide it.
void warn_if_undecidable(const Gate& gate, const Catalogue& catalogue, std::size_t comparisons,
                         Diagnostics& diagnostics);

}  // namespace ikbench::suite
