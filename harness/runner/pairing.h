#pragma once

// The variants of one case, measured in randomised blocks until their gates can be decided.

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "harness/runner/running_case.h"
#include "harness/types/comparison.h"

namespace ikbench::runner {

/// What the plan's regression gates ask.
struct Goals {
  explicit Goals(const Plan& plan);

  /// By the candidate's place in the plan.
  std::multimap<std::size_t, Regression> by_case;
  std::size_t comparisons;
};

struct PairingHooks {
  OnWait waiting;
  std::function<void(const std::string& message)> warned;
};

/// Gives every variant its result, and gives a comparison for each but the first variant's.
/// Their sources are left for the caller, who writes the cases' records.
std::vector<Comparison> run_paired(const Plan& plan, std::vector<RunningCase>& variants,
                                   const Goals& goals, Fixtures& fixtures,
                                   const PairingHooks& hooks);

}  // namespace ikbench::runner
