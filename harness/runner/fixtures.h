#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "harness/core/workload.h"
#include "harness/runner/worker.h"

namespace ikbench::runner {

/// The fixtures in use, each in a worker that keeps it.
class Fixtures {
 public:
  explicit Fixtures(std::function<void()> on_wait) : on_wait_(std::move(on_wait)) {}

  /// Drops all the others, and lets their destructors run, so that a server can stop gracefully.
  void keep_only(const std::set<std::string>& keys);

  /// The case's fixture, made now if need be. Throws CaseEnded, and then does not try again for
  /// the other cases that share it.
  FixtureView view_for(const Workload& workload, const CaseContext& context, Seconds timeout);

  void drain_output();

 private:
  struct Held {
    std::unique_ptr<Worker> keeper;
    Message made;
    std::optional<CaseEnded> failure;
  };

  std::function<void()> on_wait_;
  std::map<std::string, Held> held_;
};

}  // namespace ikbench::runner
