#pragma once

// The structs that several records, or a record and a worker's message, hold alike.

#include <ikbench/result.h>

#include "harness/base/fields.h"
#include "harness/types/verdict.h"

namespace ikbench {

void fields(auto& field, Doubt& doubt) {
  field("metric", doubt.metric);
  field("voids", doubt.voids);
  field("reason", doubt.reason);
}

/// These stand among the fields of a gate, or of its verdict.
void fields(auto& field, Consequence& consequence) {
  field.sparse("only_warns", consequence.only_warns);
  field.sparse("expects_failure", consequence.expects_failure);
  field.sparse("author_reason", consequence.reason);
}

void fields(auto& field, CheckResult& check) {
  field("name", check.name);
  field("verdict", check.verdict);
  field("reason", check.reason);
}

}  // namespace ikbench
