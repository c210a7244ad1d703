#pragma once

// A gate's `regression`.

#include "harness/suite/expand/gate.h"

namespace ikbench::suite {

/// A share by which the metric could be worse. Throws SuiteMistake.
double read_tolerance(const Node& node, const std::string& metric, Better better);

/// Fills in the gate's regression and its text. Throws SuiteMistake.
void read_regression(Gate& gate, const Node& node, const Catalogue& catalogue,
                     Diagnostics& diagnostics);

/// Warns of a paired gate whose benchmark's `samples` or `budget` can never decide it.
void warn_if_undecidable(const Gate& gate, const Catalogue& catalogue, std::size_t comparisons,
                         Diagnostics& diagnostics);

}  // namespace ikbench::suite
