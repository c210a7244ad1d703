#include "harness/types/check.h"

#include "harness/base/fields.h"
#include "harness/base/lists.h"
#include "harness/types/figure.h"

namespace ikbench {

std::string_view name_of(Relation relation) {
  return name_among(relation, {"<", "<=", ">", ">=", "=="});
}

std::vector<Operand> operands_of(const Expression& expression) {
  std::vector<Operand> found;
  for (const Term& term : expression) {
    if (term.kind == Term::Kind::Metric) found.push_back(term.operand);
  }
  return found;
}

std::vector<Operand> Check::operands() const {
  std::vector<Operand> found = operands_of(left);
  append(found, operands_of(right));
  return found;
}

std::string Check::name_of(const Operand& operand) const {
  return (operand.source == 0 ? "" : references.at(operand.source - 1) + ".") +
         metric_key(operand.metric, operand.statistic);
}

}  // namespace ikbench
