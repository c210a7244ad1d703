#include "harness/types/check.h"

#include "harness/base/fields.h"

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
  std::string name = operand.source == 0 ? "" : references.at(operand.source - 1) + ".";
  name += operand.metric;
  if (operand.statistic != Statistic::Median) {
    name.append(".").append(ikbench::name_of(operand.statistic));
  }
  return name;
}

}  // namespace ikbench
