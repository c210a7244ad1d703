#pragma once

#include "harness/suite/expand/expansion.h"
#include "harness/suite/suite.h"

namespace ikbench::suite {

/// Points the variant `base`, and a second `setup` and `teardown`, at the other commit's tree.
void move_to_base(Expanded& expanded, const BaseTree& tree);

}  // namespace ikbench::suite
