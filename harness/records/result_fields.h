#pragma once

// The parts of a result that a case's record and a worker's message hold alike.

#include <ikbench/result.h>

#include "harness/base/fields.h"
#include "harness/types/verdict.h"

namespace ikbench {

void fields(auto& field, Doubt& doubt) {
  field("metric", doubt.metric);
  field("voids", doubt.voids);
  field("reason", doubt.reason);
}

void fields(auto& field, CheckResult& check) {
  field("name", check.name);
  field("verdict", check.verdict);
  field("reason", check.reason);
}

}  // namespace ikbench
