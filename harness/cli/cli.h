#pragma once

#include "harness/types/registry.h"

namespace ikbench {

/// All of main(), for a binary that knows the workloads in `registry`. Workers are this binary
/// started again, so main() must reach this call with the same registry each time.
int run_command_line(int argc, char** argv, const Registry& registry);

}  // namespace ikbench
