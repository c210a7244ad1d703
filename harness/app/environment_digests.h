#pragma once

// What must be the same for two stretches of measuring to make one run.

#include <string>
#include <vector>

#include "harness/types/plan.h"
#include "harness/types/registry.h"

namespace ikbench::app {

/// Digests of what records leave out: which host this is, the settings with their variables and
/// paths filled in, and the programs that they name. Secrets are no part of them.
Json environment_digests(const Plan& plan, const Registry& registry);

/// The first two records of a run, and its circumstances.
struct Opening {
  Json environment;
  Json plan;
  Json digests;
};

/// Empty if `now` can carry on from `then`.
std::vector<std::string> changes_between(const Opening& then, const Opening& now);

}  // namespace ikbench::app
