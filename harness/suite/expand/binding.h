#pragma once

#include "harness/suite/expand/gate.h"
#include "harness/suite/yaml/diagnostics.h"

namespace ikbench::suite {

/// Fills in the gate's `groups` and `absent`. Each index counts within its own benchmark's cases.
/// An axis that is still `all` matches any value. Throws SuiteMistake.
void bind(Gate& gate, const Catalogue& catalogue, Diagnostics& diagnostics);

}  // namespace ikbench::suite
