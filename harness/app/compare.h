#pragma once

#include <optional>
#include <string>
#include <vector>
#include "harness/app/judgement.h"
#include "harness/app/observer.h"
#include "harness/app/options.h"
#include "harness/types/registry.h"

namespace ikbench::app {

struct CompareOptions : StoreOptions {
  std::string baseline;
  std::string candidate;
  std::vector<std::string> metrics;
  std::optional<std::string> tolerance;
  std::optional<std::string> noise;
  bool allow_unproven = false;
};

/// Judges a stored run against a baseline, or one file of another tool's results against another.
/// Throws Mistake.
Judgement compare(const CompareOptions& options, const Registry& registry, Observer& observer);

}  // namespace ikbench::app
