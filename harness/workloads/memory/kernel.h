#pragma once

// The table of kernels: the ways in which each op can be carried out.

#include <string>
#include <string_view>
#include <vector>

#include "harness/workloads/memory/slice.h"

namespace ikbench::memory {

struct Kernel {
  std::string name;
  /// The kind of store that it writes with: "non-temporal", "ordinary", "none" and so on.
  std::string stores;
  /// Null if this CPU cannot run it.
  KernelFunction run = nullptr;
};

/// The names are the same on every machine. The first that runs is the best without a trial.
std::vector<Kernel> kernels_for(Op op);
std::vector<std::string> kernel_names(Op op);

/// The kernels that `kernel: auto` chooses among on this CPU. There is at least one.
std::vector<Kernel> candidates_for(Op op);

/// Throws Skip if this CPU cannot run it.
Kernel kernel_named(Op op, std::string_view name);

}  // namespace ikbench::memory
