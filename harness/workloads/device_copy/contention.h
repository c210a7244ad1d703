#pragma once

#include <cstdint>
#include <vector>

#include "harness/workloads/device_copy/copier.h"

namespace ikbench::device_copy {

/// Times `rounds` on every copier at once, each from a thread near its device, and gives the times
/// in the same order. All are copying before any is timed and until the slowest is done, so no
/// device has a shared link to itself for a part of its time.
std::vector<Seconds> time_together(std::vector<Copier>& copiers, std::int64_t rounds);

}  // namespace ikbench::device_copy
