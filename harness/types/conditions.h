#pragma once

// What defines a case but is known only once it runs, such as the disk under a path. A stored
// baseline applies only if its conditions are the same.

#include <string_view>

#include "harness/types/result.h"

namespace ikbench {

/// The key of a result's effective settings that holds them.
inline constexpr const char* kConditions = "conditions";

/// `what` begins a sentence: "the file system was ext4, is xfs". Records keep it, so never reword
/// it.
inline void add_condition(Result& result, std::string_view what, Json value) {
  result.effective[kConditions][what] = std::move(value);
}

}  // namespace ikbench
