#include <gtest/gtest.h>

#include <cmath>

#include "harness/gates/judge.h"
#include "harness/gates/parser.h"
#include "harness/records/plan_record.h"
#include "tests/properties/generators.h"

namespace ikbench::gates {
namespace {

constexpr double kX = 1.75;
constexpr double kY = -3.5;

/// An expression with only the brackets that it needs, and its value, worked out beside it.
struct Written {
  std::string text;
  double value = 0;
  /// 0 for a sum, 1 for a product, 2 for anything that holds together.
  int binding = 2;
};

Written write(int depth) {
  const std::size_t kind = any_below(depth == 0 ? 3 : 9);
  if (kind == 0) return {"x", kX};
  if (kind == 1) return {"y", kY};
  if (const std::size_t number = 1 + any_below(50); kind == 2)
    return {std::to_string(number), static_cast<double>(number)};
  const auto bound = [](const Written& each, int least) {
    return each.binding < least ? "(" + each.text + ")" : each.text;
  };
  const Written left = write(depth - 1);
  if (kind == 3) return {"-" + bound(left, 2), -left.value, 1};
  const Written right = write(depth - 1);
  const char sign = std::abs(right.value) < 1e-3 ? '+' : any_of({'+', '-', '*', '/'});
  const int binding = sign == '*' || sign == '/' ? 1 : 0;
  const double value = sign == '+'   ? left.value + right.value
                       : sign == '-' ? left.value - right.value
                       : sign == '*' ? left.value * right.value
                                     : left.value / right.value;
  return {bound(left, binding) + " " + sign + " " + bound(right, binding + 1), value, binding};
}

RC_GTEST_PROP(ExpressionProperties, AnyExpressionHasTheValueOfItsTree, ()) {
  const std::vector<Measured> benchmarks{
      {"own", {{"x", unit::kCount}, {"y", unit::kCount}, {"limit", unit::kCount}}}};
  const Written written = write(5);
  const Check check = records::restore_check(
      records::store_check(parse_check(written.text + " < limit", benchmarks.front(), benchmarks)));
  for (const double side : {-1, 1}) {
    const double limit = written.value + side * 1e-6 * (1 + std::abs(written.value));
    const auto figure_of = [&](const Operand& each) {
      return Figure{each.metric == "x" ? kX : each.metric == "y" ? kY : limit};
    };
    RC_LOG(written.text);
    RC_ASSERT(judge(check, figure_of, true).verdict == (side > 0 ? Verdict::Pass : Verdict::Fail));
  }
}

}  // namespace
}  // namespace ikbench::gates
