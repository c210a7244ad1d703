#pragma once

#include "harness/suite/expand/gate.h"
#include "harness/suite/yaml/diagnostics.h"

namespace ikbench::suite {

/// Fills in the gate's `groups` and `absent`. Each index counts within its own benchmark's cases.
/// An axis that is still `all` matches any value. Throws SuiteMistake.
void bind(Gate& gate, const Catalogue& catalogue, Diagnostics& diagnostics);

/// Takes out the cases that are known, before any is measured, not to be judged: those of the other
/// commit under --against, unless the gate is a regression, and those for which an `if` without
/// metrics is false.
void narrow(Gate& gate, const Expanded& own);

}  // namespace ikbench::suite
