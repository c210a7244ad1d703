#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "harness/types/check.h"
#include "harness/types/figure.h"
#include "harness/types/plan.h"
#include "harness/types/verdict.h"

namespace ikbench::gates {

struct Judgement {
  Verdict verdict = Verdict::NotRun;
  std::string reason;
  /// How far the value lies on the passing side, as a share of the limit, if that is not zero.
  std::optional<double> margin;
  /// The same in the check's unit.
  double slack = 0;
  /// For a regression or an outlier.
  std::optional<Figure> change;
  /// It is NOT RUN because it does not apply, which does not count against the run.
  bool is_waived = false;
};

/// Judges a check whose every operand has a figure. Intervals combine by interval arithmetic.
Judgement judge(const Check& check, const std::function<Figure(const Operand&)>& figure_of,
                bool uses_intervals);

/// With each axis replaced by a case's value of it.
Expression with_axes(Expression expression, const std::vector<Coordinate>& axes);
Check with_axes(Check check, const std::vector<Coordinate>& axes);

/// The value and interval of an expression without axes. The value is NaN after a division by zero.
Figure evaluate(const Expression& expression,
                const std::function<Figure(const Operand&)>& figure_of);

/// The fewest samples that close the statistic's interval.
std::int64_t samples_needed(Statistic statistic);

}  // namespace ikbench::gates
