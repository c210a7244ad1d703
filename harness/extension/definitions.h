#pragma once

// The workloads that a user's program has defined through <ikbench/workload.h>.

#include <ikbench/workload.h>

#include <memory>
#include <string>
#include <vector>

#include "harness/types/workload.h"

namespace ikbench::extension {

struct Defined {
  Declaration declaration;
  Body body;
  bool is_optimised = true;
  /// For each metric but `time`: its name, and that of the counter that gives it.
  std::vector<std::pair<std::string, std::string>> counters;
  /// An exception before main() could not be reported, so the last mistake waits here.
  std::string mistake;

  Definition definition() { return Definition(*this); }
};

/// Throws std::logic_error for a mistake in any.
void add_defined_workloads(Registry& registry);

std::unique_ptr<Loop> make_loop(const Defined& defined, const CaseContext& context);

}  // namespace ikbench::extension
