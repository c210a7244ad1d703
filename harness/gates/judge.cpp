#include "harness/gates/judge.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "harness/base/mistake.h"
#include "harness/base/quantity.h"
#include "harness/base/text.h"
#include "harness/stats/quantile.h"

namespace ikbench::gates {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Range {
  double value = 0;
  double low = 0;
  double high = 0;
  bool measured = false;  ///< Some metric went into it.

  bool is_closed() const { return std::isfinite(low) && std::isfinite(high); }
  Figure figure() const {
    const auto end = [](double bound) {
      return std::isfinite(bound) ? std::optional(bound) : std::nullopt;
    };
    return {.value = value, .has_interval = low != high, .low = end(low), .high = end(high)};
  }
};

Range negate(const Range& a) {
  return {-a.value, -a.high, -a.low, a.measured};
}

Range add(const Range& a, const Range& b) {
  return {a.value + b.value, a.low + b.low, a.high + b.high, a.measured || b.measured};
}

Range multiply(const Range& a, const Range& b) {
  const auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  const auto [low, high] = std::minmax(
      {times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
  return {a.value * b.value, low, high, a.measured || b.measured};
}

Range divide(const Range& a, const Range& b) {
  Range result{a.value / b.value, -kInfinity, kInfinity, a.measured || b.measured};
  if (b.value == 0) result.value = std::numeric_limits<double>::quiet_NaN();
  if (b.low <= 0 && b.high >= 0) return result;
  const auto over = [](double x, double y) { return std::isinf(y) ? 0 : x / y; };
  std::tie(result.low, result.high) = std::minmax(
      {over(a.low, b.low), over(a.low, b.high), over(a.high, b.low), over(a.high, b.high)});
  return result;
}

Range range_in(const Expression& expression, const std::function<Range(const Operand&)>& range_of) {
  std::vector<Range> stack;
  for (const Term& term : expression) {
    if (term.kind == Term::Kind::Number) {
      stack.push_back({term.number, term.number, term.number});
    } else if (term.kind == Term::Kind::Metric) {
      stack.push_back(range_of(term.operand));
    } else if (term.kind == Term::Kind::Negate) {
      stack.back() = negate(stack.back());
    } else {
      const Range b = stack.back();
      stack.pop_back();
      Range& a = stack.back();
      if (term.kind == Term::Kind::Add) a = add(a, b);
      if (term.kind == Term::Kind::Subtract) a = add(a, negate(b));
      if (term.kind == Term::Kind::Multiply) a = multiply(a, b);
      if (term.kind == Term::Kind::Divide) a = divide(a, b);
    }
  }
  return stack.back();
}

/// Equal but for rounding, so that 7 == 7% * 100.
bool level(double a, double b) {
  return std::isfinite(a) && std::abs(a - b) <= 1e-15 * std::abs(a);
}

bool below(double a, double b, bool or_level) {
  return level(a, b) ? or_level : a < b;
}

/// Whether every value of the two ranges satisfies the relation, or none does.
Verdict compare(const Range& left, Relation relation, const Range& right) {
  if (relation == Relation::Equal) {
    if (level(left.low, right.high) && level(left.high, right.low)) return Verdict::Pass;
    const bool apart = below(left.high, right.low, false) || below(right.high, left.low, false);
    return apart ? Verdict::Fail : Verdict::Unproven;
  }
  const bool rising = relation == Relation::Less || relation == Relation::AtMost;
  const bool or_level = relation == Relation::AtMost || relation == Relation::AtLeast;
  const Range& small = rising ? left : right;
  const Range& large = rising ? right : left;
  if (below(small.high, large.low, or_level)) return Verdict::Pass;
  return below(large.high, small.low, !or_level) ? Verdict::Fail : Verdict::Unproven;
}

/// The fewest digits that show two different values as different.
int digits_to_tell_apart(double a, double b, std::string_view unit) {
  int digits = 3;
  while (digits < 15 && !level(a, b) &&
         format_quantity(a, unit, digits) == format_quantity(b, unit, digits)) {
    ++digits;
  }
  return digits;
}

void set_margin(Judgement& judgement, const Range& left, Relation relation, const Range& right) {
  const double difference = level(left.value, right.value) ? 0 : left.value - right.value;
  const bool rising = relation == Relation::Less || relation == Relation::AtMost;
  judgement.slack = rising ? 0 - difference : difference;
  if (relation == Relation::Equal) judgement.slack = -std::abs(difference);
  const double limit = std::abs(left.measured ? right.value : left.value);
  if (limit != 0 && relation != Relation::Equal) judgement.margin = judgement.slack / limit;
}

std::string describe_margin(double margin) {
  const double percent = 100 * margin;
  return fmt::format(", margin {:+.{}f}%", percent, std::abs(percent) < 9.95 ? 1 : 0);
}

/// Why an operand's interval is open, and what would close it.
std::string describe_open(const Check& check, const Operand& operand, const Figure& figure) {
  const auto needed = static_cast<std::uint64_t>(samples_needed(operand.statistic));
  if (!figure.n) {
    return fmt::format("the interval of {} is open: the workload did not bound it",
                       check.name_of(operand));
  }
  if (*figure.n >= needed) {
    return fmt::format("the interval of {} is open: measure for longer", check.name_of(operand));
  }
  return fmt::format("{} has {} and its interval needs {}: raise `samples`, `requests` or `budget`",
                     check.name_of(operand), count_of(*figure.n, "sample"), needed);
}

}  // namespace

Judgement judge(const Check& check, const std::function<Figure(const Operand&)>& figure_of,
                bool uses_intervals) {
  std::optional<std::string> open;
  // Too few samples prove nothing. An estimate such as "2 or more" does prove its closed end.
  bool lacks_samples = false;
  const auto range_of = [&](const Operand& operand) -> Range {
    const Figure figure = figure_of(operand);
    if (!uses_intervals || !figure.has_interval) {
      return {figure.value, figure.value, figure.value, true};
    }
    if (!lacks_samples && !(figure.low && figure.high)) {
      open = describe_open(check, operand, figure);
      lacks_samples = figure.n.has_value();
    }
    return {figure.value, figure.low.value_or(-kInfinity), figure.high.value_or(kInfinity), true};
  };
  const Range left = range_in(check.left, range_of);
  const Range right = range_in(check.right, range_of);
  if (!std::isfinite(left.value) || !std::isfinite(right.value)) {
    return {Verdict::NotRun, "the check divides by zero or overflows"};
  }

  Judgement judgement{compare(left, check.relation, right)};
  if (lacks_samples && judgement.verdict == Verdict::Pass) judgement.verdict = Verdict::Unproven;
  set_margin(judgement, left, check.relation, right);
  const int digits = digits_to_tell_apart(left.value, right.value, check.unit);
  judgement.reason =
      fmt::format("{} {}{} {}{}", format_figure(left.figure(), check.unit, digits),
                  judgement.verdict == Verdict::Fail ? "is not " : "", name_of(check.relation),
                  format_figure(right.figure(), check.unit, digits),
                  judgement.margin ? describe_margin(*judgement.margin) : "");
  if (judgement.verdict != Verdict::Unproven) return judgement;
  judgement.reason += "; ";
  if (open) {
    judgement.reason += *open;
  } else if (!left.is_closed() || !right.is_closed()) {
    judgement.reason += "a divisor's interval holds zero: measuring for longer may settle it";
  } else if (check.relation == Relation::Equal) {
    judgement.reason += "a value that varies cannot be shown equal: gate it with <= and >=";
  } else {
    judgement.reason +=
        "the interval straddles the limit: measuring for longer, or on a quieter machine, may "
        "settle it";
  }
  return judgement;
}

Expression with_axes(Expression expression, const std::vector<Coordinate>& axes) {
  for (Term& term : expression) {
    if (term.kind != Term::Kind::Axis) continue;
    const Coordinate* axis = find_in(axes, term.operand.metric, &Coordinate::first);
    term = {Term::Kind::Number, std::numeric_limits<double>::quiet_NaN()};
    try {
      if (axis != nullptr) term.number = parse_quantity(axis->second).value;
    } catch (const Mistake&) {
      continue;  // It was redacted.
    }
  }
  return expression;
}

Check with_axes(Check check, const std::vector<Coordinate>& axes) {
  for (Expression* side : {&check.left, &check.right}) *side = with_axes(std::move(*side), axes);
  return check;
}

Figure evaluate(const Expression& expression,
                const std::function<Figure(const Operand&)>& figure_of) {
  return range_in(expression,
                  [&](const Operand& operand) -> Range {
                    const Figure figure = figure_of(operand);
                    if (!figure.has_interval) return {figure.value, figure.value, figure.value};
                    return {figure.value, figure.low.value_or(-kInfinity),
                            figure.high.value_or(kInfinity)};
                  })
      .figure();
}

std::int64_t samples_needed(Statistic statistic) {
  if (statistic == Statistic::Min || statistic == Statistic::Max) return 1;
  if (statistic == Statistic::Mean) return 2;
  return static_cast<std::int64_t>(stats::samples_to_close(tail_share_of(statistic).value_or(0.5)));
}

}  // namespace ikbench::gates
