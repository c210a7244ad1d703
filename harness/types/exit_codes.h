#pragma once

namespace ikbench {

inline constexpr int kFoundFault = 1;
inline constexpr int kBadUsage = 2;
inline constexpr int kNothingRan = 3;
inline constexpr int kFault = 4;

}  // namespace ikbench
