#pragma once

#include <cstddef>
#include <functional>

#include "harness/core/plan.h"
#include "harness/core/workload.h"
#include "harness/runner/journal.h"

namespace ikbench::runner {

struct Observer {
  std::function<void(std::size_t index)> started;
  /// Called often while a case runs.
  std::function<void()> waiting;
  std::function<void(const Written& record)> finished;
};

/// Runs the cases one at a time, and writes each one's record as it ends. A signal makes it return
/// early. No process is left when it does.
void run_cases(const Plan& plan, const Registry& registry, Journal& journal,
               const Observer& observer);

}  // namespace ikbench::runner
