#pragma once

// Which kernel is fastest depends on the CPU, its memory and the thread count, so we try them.

#include <ikbench/units.h>

#include <cstddef>
#include <functional>
#include <vector>

namespace ikbench::memory {

/// Times one pass of a candidate over window `window` of the arrays.
using TrialPass = std::function<Seconds(std::size_t candidate, std::size_t window)>;

/// How many windows to cut a thread's share into, so that a trial is short at any array size.
std::size_t trial_windows(std::size_t share);

/// The median time of each candidate. They take turns, so that a disturbance hits all alike, and
/// each pass takes the next window, so that none finds its data left in the cache.
std::vector<Seconds> run_trial(std::size_t candidates, std::size_t windows, const TrialPass& pass);

}  // namespace ikbench::memory
