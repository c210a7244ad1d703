#pragma once

#include <cstddef>
#include <functional>

#include "harness/records/journal.h"
#include "harness/types/comparison.h"
#include "harness/types/plan.h"
#include "harness/types/registry.h"

namespace ikbench::runner {

struct Observer {
  /// Asked first, of a case or of all its variants. If they were measured earlier, they are not
  /// now.
  std::function<bool(std::size_t first, std::size_t count)> adopt;
  std::function<void(std::size_t index)> started;
  /// Called often while a case runs, with what it last said of its progress.
  std::function<void(const std::string& status)> waiting;
  std::function<void(const records::Written& record)> finished;
  /// After the records of a case's variants.
  std::function<void(Comparison comparison)> compared;
  std::function<void(const std::string& message)> warned;
  /// Of a failure that belongs to no case.
  std::function<void(const std::string& message)> failed;
};

/// Runs the cases one at a time, or a case's variants together, and writes each one's record as it
/// ends. A signal makes it return early. No process is left when it does.
void run_cases(const Plan& plan, const Registry& registry, records::Journal& journal,
               const Observer& observer);

}  // namespace ikbench::runner
