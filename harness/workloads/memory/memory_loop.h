#pragma once

#include <ikbench/interface.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "harness/workloads/memory/kernel.h"
#include "harness/workloads/memory/placement.h"

namespace ikbench::memory {

/// A case, with nothing left to `auto` but the choice among its kernels.
struct Setup {
  Op op = Op::Copy;
  std::size_t size = 0;
  Placement placement;
  bool huge_pages = true;
  /// With more than one, a trial picks the fastest.
  std::vector<Kernel> kernels;
  std::uint64_t seed = 0;
};

/// Throws Skip if the machine cannot hold or place the arrays.
std::unique_ptr<Loop> make_loop(const Setup& setup);

}  // namespace ikbench::memory
