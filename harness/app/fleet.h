#pragma once

#include <optional>
#include <string>
#include <vector>
#include "harness/app/judgement.h"
#include "harness/app/observer.h"
#include "harness/app/options.h"
#include "harness/types/registry.h"

namespace ikbench::app {

struct FleetOptions : StoreOptions {
  std::vector<std::string> references;
  std::optional<std::string> suite;
  std::optional<std::string> since;
  std::vector<std::string> expected;
  std::size_t allowed_missing = 0;
  bool allow_unproven = false;
};

/// Judges the stored runs of many nodes together. Throws Mistake.
Judgement judge_fleet(const FleetOptions& options, const Registry& registry, Observer& observer);

}  // namespace ikbench::app
