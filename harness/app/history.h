#pragma once

#include <optional>
#include <string>
#include <vector>
#include "harness/app/observer.h"
#include "harness/app/options.h"
#include "harness/types/history.h"
#include "harness/types/registry.h"

namespace ikbench::app {

struct HistoryOptions : StoreOptions {
  std::string suite;
  std::optional<std::string> node;
  std::vector<std::string> labels;
  std::optional<std::string> filter;
  std::vector<std::string> metrics;
  std::optional<std::string> since;
  std::size_t last = 365;
  std::string tolerance = "2%";
};

/// A suite's figures over time, and where they stepped. Throws Mistake.
History history(const HistoryOptions& options, const Registry& registry, Observer& observer);

}  // namespace ikbench::app
