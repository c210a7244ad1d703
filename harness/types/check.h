#pragma once

// A gate's `check`, parsed: two expressions in postfix order and how they must compare.

#include <cstddef>
#include <string>
#include <vector>

#include "harness/types/declaration.h"
#include "harness/types/verdict.h"

namespace ikbench {

struct Operand {
  /// Which case supplies it: 0 is the gated case, and n the check's nth reference.
  std::size_t source = 0;
  std::string metric;
  Statistic statistic = Statistic::Median;
};

struct Term {
  enum class Kind { Number, Metric, Add, Subtract, Multiply, Divide, Negate, Axis };
  Kind kind = Kind::Number;
  double number = 0;
  /// For an axis, `metric` is its name.
  Operand operand;
};

using Expression = std::vector<Term>;

enum class Relation { Less, AtMost, Greater, AtLeast, Equal };

struct Check {
  Expression left;
  Relation relation = Relation::Equal;
  Expression right;
  /// The other benchmarks that it names.
  std::vector<std::string> references;
  /// In which both sides are shown.
  std::string unit;

  std::vector<Operand> operands() const;
  /// "vram.bandwidth", "ttft.p95".
  std::string name_of(const Operand& operand) const;
};

/// Its symbol.
std::string_view name_of(Relation relation);

/// A metric that a benchmark's `derive` makes of its others.
struct Derived {
  MetricSpec spec;
  Expression value;
};

std::vector<Operand> operands_of(const Expression& expression);

}  // namespace ikbench
