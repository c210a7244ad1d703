#pragma once

#include <stdexcept>
#include "harness/app/observer.h"
#include "harness/app/options.h"
#include "harness/suite/suite.h"
#include "harness/types/plan.h"
#include "harness/types/registry.h"

namespace ikbench::app {

/// The observer has been told of the errors.
class InvalidSuite : public std::runtime_error {
 public:
  InvalidSuite() : std::runtime_error("the suite has errors") {}
};

/// Throws InvalidSuite.
Plan plan_for(const Selection& selection, const Registry& registry, Observer& observer,
              suite::BaseTree* base = nullptr);

}  // namespace ikbench::app
