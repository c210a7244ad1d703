#pragma once

#include <map>
#include <optional>
#include <string>

#include "harness/types/registry.h"

namespace ikbench::doctor {

struct Answer {
  /// Null unless it answered.
  Json facts;
  /// Why not: what it looks for is absent, or else it `failed`.
  std::string reason;
  bool failed = false;
  Seconds time{0};
};

/// By the probe's name, with a back end's or a workload's after it: "nvml", "backend cuda".
using Answers = std::map<std::string, Answer>;

/// Runs the probes side by side. One that hangs or crashes costs only its own answer.
Answers examine(const Registry& registry, std::optional<int> pid, Seconds timeout);

/// The report, in the form of `ikbench doctor --json`.
Json diagnose(const Answers& answers, const Registry& registry);

}  // namespace ikbench::doctor
