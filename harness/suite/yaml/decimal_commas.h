#pragma once

#include "harness/suite/yaml/node.h"

namespace ikbench::suite {

/// In brackets YAML splits 1,5GiB in two, and each half may be a valid value. Throws SuiteMistake
/// if a comma in this list or map, which was written in brackets, may be part of a number.
void refuse_decimal_commas(const Node& bracketed);

}  // namespace ikbench::suite
