#pragma once

// The parameter `stages`.

#include <ikbench/interface.h>

#include <vector>

#include "harness/serving/load/arrivals.h"

namespace ikbench::serve {

struct Stages {
  /// Empty without the parameter.
  std::vector<serving::Stage> list;
  /// Otherwise they are concurrencies.
  bool are_rates = false;
};

/// Adds the first mistake to `problems`, if that is given, and then gives no stages.
Stages stages_of(const Parameters& parameters, std::vector<Problem>* problems = nullptr);

}  // namespace ikbench::serve
