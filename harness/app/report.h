#pragma once

#include <string>
#include "harness/app/judgement.h"
#include "harness/app/observer.h"
#include "harness/app/options.h"
#include "harness/types/registry.h"

namespace ikbench::app {

struct ReportOptions : StoreOptions {
  std::string run = "latest";
};

/// A stored run or fleet, with the verdicts that it was given then. Throws Mistake.
Judgement report(const ReportOptions& options, const Registry& registry, Observer& observer);

}  // namespace ikbench::app
