#pragma once

#include "harness/suite/yaml/node.h"

namespace ikbench::suite {

/// Turns a command written as one string into a list of words, before any substitution. Quotes and
/// backslashes work as in a shell; nothing else does. A list is given back as it is.
NodePtr split_into_words(const NodePtr& command);

}  // namespace ikbench::suite
