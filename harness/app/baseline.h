#pragma once

#include <cstddef>
#include <string>
#include <vector>
#include "harness/app/observer.h"
#include "harness/app/options.h"

namespace ikbench::app {

struct BaselineOptions : StoreOptions {
  std::string name;
  std::vector<std::string> runs;
};

/// Gives a name to runs, and copies them into the store if they are elsewhere. Gives a summary such
/// as "The baseline release is 10 runs". Throws Mistake.
std::string set_baseline(const BaselineOptions& options, Observer& observer);

struct NamedBaseline {
  std::string name;
  std::size_t runs = 0;
  /// These three are of its newest run.
  std::string short_id;
  std::string ended;
  std::vector<std::string> suites;
};

std::vector<NamedBaseline> list_baselines(const StoreOptions& options, Observer& observer);

}  // namespace ikbench::app
