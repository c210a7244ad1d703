#include "harness/types/check.h"

#include "harness/base/fields.h"
#include "harness/types/figure.h"

namespace ikbench {

std::string_view name_of(Relation relation) {
  return name_among(relation, {"<", "<=", ">", ">=", "=="});
}

std::vector<Operand> Check::operands() const {
  std::vector<Operand> found;
  for (const Expression* side : {&left, &right}) {
    for (const Term& term : *side) {
      if (term.kind == Term::Kind::Metric) found.push_back(term.operand);
    }
  }
  return found;
}

std::string Check::name_of(const Operand& operand) const {
  return (operand.source == 0 ? "" : references.at(operand.source - 1) + ".") +
         metric_key(operand.metric, operand.statistic);
}

}  // namespace ikbench
