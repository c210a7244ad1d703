#pragma once

// Starts a program from a child that holds next to no memory. Whatever the child holds before exec
// is a floor under the program's peak, and freeing it is part of the program's time.

#include <sys/types.h>

#include <ctime>

namespace ikbench::process {

/// Plain C data, since the child can call no library function.
struct ChildPlan {
  const char* path = nullptr;
  const char* folder = nullptr;
  char* const* arguments = nullptr;
  char* const* environment = nullptr;
  int out = -1;
  int err = -1;
  const char* input = "/dev/null";
};

/// What the child writes before it becomes the program.
struct ChildNote {
  /// CLOCK_MONOTONIC, just before exec.
  timespec start{};
  /// The errno that kept the program from starting, or zero.
  int error = 0;
};

/// Keeps shared libraries out of this process's children, after which only start_child can make
/// one.
void withhold_libraries_from_children();

/// The child leads its own process group. `note` must be in shared memory.
/// Gives its id, or -1 with errno set.
pid_t start_child(const ChildPlan& plan, ChildNote& note);

}  // namespace ikbench::process
