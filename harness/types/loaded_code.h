#pragma once

namespace ikbench {

/// As a parameter, the runner's request that a workload find out which libraries and modules its
/// program loads. In the effective settings, the answer: a list of paths, which is not recorded.
inline constexpr const char* kLoadedCode = "$loaded";

}  // namespace ikbench
