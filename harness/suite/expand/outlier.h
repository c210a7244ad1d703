#pragma once

// A gate's `outlier`.

#include "harness/suite/expand/gate.h"

namespace ikbench::suite {

/// Fills in the gate's outlier and its text. Throws SuiteMistake.
void read_outlier(Gate& gate, const Node& node, const Catalogue& catalogue,
                  Diagnostics& diagnostics);

}  // namespace ikbench::suite
