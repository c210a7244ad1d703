#pragma once

// A model's folder often holds its weights more than once. A loader reads one copy.

#include <string>

#include "harness/workloads/weights_load/shard_names.h"

namespace ikbench::weights_load {

/// Takes the other copies out of `names`, whose files all end in `extension`, and says what was
/// left out. Throws std::runtime_error if some of the shards that an index names are missing.
void keep_one_copy(ShardNames& names, const std::string& extension);

}  // namespace ikbench::weights_load
