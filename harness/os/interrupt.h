#pragma once

#include <optional>

namespace ikbench {

/// From now on SIGINT, SIGTERM and SIGHUP only set the flag below, and wake a waiting poll().
void catch_interrupts();

/// The first such signal that came.
std::optional<int> interrupting_signal();
/// How many have come.
int interrupt_count();

}  // namespace ikbench
