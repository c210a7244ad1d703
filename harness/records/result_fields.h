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

void fields(auto& field, Plot::Axis& axis) {
  field("name", axis.name);
  field("unit", axis.unit);
}

void fields(auto& field, Plot::Line& line) {
  field("name", line.name);
  field("x", line.x);
  field("y", line.y);
}

void fields(auto& field, Plot::Mark& mark) {
  field("value", mark.value);
  field("label", mark.label);
}

void fields(auto& field, Plot& plot) {
  field("title", plot.title);
  field("x", plot.x);
  field("y", plot.y);
  field("lines", plot.lines);
  field("x_marks", plot.x_marks);
  field("y_marks", plot.y_marks);
}

}  // namespace ikbench
