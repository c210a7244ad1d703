#include "harness/types/check.h"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace ikbench {
namespace {

// In the order of the enumerators.
constexpr std::array<std::string_view, 5> kRelations{"<", "<=", ">", ">=", "=="};
constexpr std::array<std::string_view, 7> kOperators{"", "", "+", "-", "*", "/", "negate"};

[[noreturn]] void malformed() {
  throw std::runtime_error("a stored check is malformed");
}

template <typename Enum, std::size_t N>
Enum with_symbol(const std::array<std::string_view, N>& symbols, const std::string& symbol) {
  const auto found = std::ranges::find(symbols, symbol);
  if (symbol.empty() || found == symbols.end()) malformed();
  return static_cast<Enum>(found - symbols.begin());
}

Value store(const Expression& expression) {
  Value::List terms;
  for (const Term& term : expression) {
    if (term.kind == Term::Kind::Number) {
      terms.emplace_back(term.number);
    } else if (term.kind == Term::Kind::Metric) {
      terms.emplace_back(Value::Map{{"source", term.operand.source},
                                    {"metric", term.operand.metric},
                                    {"stat", name_of(term.operand.statistic)}});
    } else {
      terms.emplace_back(kOperators.at(static_cast<std::size_t>(term.kind)));
    }
  }
  return terms;
}

Expression restore(const Value& terms, std::size_t references) {
  Expression expression;
  int depth = 0;
  for (const Value& stored : terms.list()) {
    Term& term = expression.emplace_back();
    if (stored.is_text()) {
      term.kind = with_symbol<Term::Kind>(kOperators, stored.text());
      if (term.kind != Term::Kind::Negate) --depth;
      if (depth < 1) malformed();
      continue;
    }
    ++depth;
    if (stored.is_number()) {
      term.number = stored.number();
      continue;
    }
    term.kind = Term::Kind::Metric;
    term.operand = {static_cast<std::size_t>(stored["source"].integer()), stored["metric"].text(),
                    statistic_named(stored["stat"].text())};
    if (term.operand.source > references) malformed();
  }
  if (depth != 1) malformed();
  return expression;
}

}  // namespace

std::string_view symbol_of(Relation relation) {
  return kRelations.at(static_cast<std::size_t>(relation));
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

Value Check::to_value() const {
  return Value::Map{{"left", store(left)},
                    {"relation", symbol_of(relation)},
                    {"right", store(right)},
                    {"references", references},
                    {"unit", unit}};
}

Check Check::from_value(const Value& value) {
  const std::vector<std::string> references = value["references"].texts();
  return {restore(value["left"], references.size()),
          with_symbol<Relation>(kRelations, value["relation"].text()),
          restore(value["right"], references.size()), references, value["unit"].text()};
}

}  // namespace ikbench
