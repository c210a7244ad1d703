#pragma once

#include "harness/suite/yaml/node.h"
#include "harness/suite/yaml/source.h"

namespace ikbench::suite {

/// Reads the one document of `source`, with aliases and merge keys applied. Throws SuiteMistake.
NodePtr read_yaml(const SourcePtr& source);

/// Reads a value as a shell passes it: a list or map if it is in brackets, and otherwise text.
NodePtr read_typed_value(const SourcePtr& source);

}  // namespace ikbench::suite
