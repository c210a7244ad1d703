#pragma once

#include <ikbench/interface.h>

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "harness/runner/service_keeper.h"
#include "harness/runner/worker.h"

namespace ikbench::runner {

/// Lets the destructor of the worker's fixture run, for a bounded time.
void drop_fixture(Worker& keeper);

/// The fixtures in use, each in a worker that keeps it.
class Fixtures {
 public:
  explicit Fixtures(OnWait on_wait) : on_wait_(std::move(on_wait)), service_(on_wait_) {}

  /// Drops all the others, but not the service.
  void keep_only(const std::set<std::string>& keys);

  /// The case's fixture, made now if need be. Throws CaseEnded, and then does not try again for
  /// the other cases that share it.
  FixtureView view_for(const Workload& workload, const CaseContext& context, Seconds timeout);

  /// Kills them all, and the service, at once.
  void abandon() {
    held_.clear();
    service_ = ServiceKeeper(on_wait_);
  }
  ServiceKeeper& service() { return service_; }

  void drain_output();

 private:
  struct Held {
    std::unique_ptr<Worker> keeper;
    Message made;
    std::optional<CaseEnded> failure;
  };

  OnWait on_wait_;
  std::map<std::string, Held> held_;
  ServiceKeeper service_;
};

}  // namespace ikbench::runner
