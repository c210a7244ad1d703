#include "harness/records/plan_record.h"

#include <algorithm>
#include <array>
#include <stdexcept>
#include "harness/records/result_fields.h"

namespace ikbench {
namespace {

/// In the order of Term::Kind.
constexpr std::array<std::string_view, 7> kOperators{"", "", "+", "-", "*", "/", "negate"};

void require(bool holds, const char* fault) {
  if (!holds) throw std::runtime_error(fault);
}

/// Each term is a number, a map for a metric or an axis, or an operator's symbol.
Json store_terms(const Expression& expression) {
  Json::array_t terms;
  for (const Term& term : expression) {
    terms.push_back(term.kind == Term::Kind::Number ? Json(term.number)
                    : term.kind == Term::Kind::Axis ? Json{{"axis", term.operand.metric}}
                    : term.kind == Term::Kind::Metric
                        ? encode(term.operand)
                        : Json(kOperators.at(static_cast<std::size_t>(term.kind))));
  }
  return terms;
}

Expression restore_terms(const Json& terms) {
  constexpr const char* kMalformed = "a stored check is malformed";
  Expression expression;
  int depth = 0;
  for (const Json& stored : as_list(terms)) {
    if (stored.is_string()) {
      const auto* found = std::ranges::find(kOperators, as_text(stored));
      require(found != kOperators.end() && !found->empty(), kMalformed);
      expression.push_back({static_cast<Term::Kind>(found - kOperators.begin())});
      if (expression.back().kind != Term::Kind::Negate) --depth;
      require(depth >= 1, kMalformed);
    } else if (const Json* axis = find_member(stored, "axis")) {
      expression.push_back({Term::Kind::Axis, 0, {0, as_text(*axis)}});
      ++depth;
    } else {
      expression.push_back(is_number(stored)
                               ? Term{Term::Kind::Number, as_number(stored)}
                               : Term{Term::Kind::Metric, 0, decode<Operand>(stored)});
      ++depth;
    }
  }
  require(depth == 1, kMalformed);
  return expression;
}

void check_bindings(const PlannedGate& gate, std::size_t cases) {
  require(gate.regression || gate.outlier || !gate.check.left.empty(),
          "a stored gate has no check");
  const auto require_bound = [&](const Check& check, const Binding& binding) {
    require(binding.size() > check.references.size() && binding.front() &&
                std::ranges::all_of(binding, [&](auto index) { return index < cases; }),
            "a stored gate is bound to the wrong cases");
  };
  for (const std::vector<Binding>& group : gate.groups) {
    require(!group.empty(), "a stored gate has an empty group");
    for (const Binding& binding : group) require_bound(gate.check, binding);
  }
  if (!gate.condition) return;
  require(!gate.condition->check.left.empty(), "a stored `if` has no check");
  for (const Binding& binding : gate.condition->bindings)
    require_bound(gate.condition->check, binding);
}

}  // namespace

void fields(auto& field, Operand& operand) {
  field("source", operand.source);
  field("metric", operand.metric);
  field("stat", operand.statistic);
}

void fields(auto& field, Check& check) {
  field.converted("left", check.left, store_terms, restore_terms);
  field("relation", check.relation);
  field.converted("right", check.right, store_terms, restore_terms);
  field("references", check.references);
  field("unit", check.unit);
}

void fields(auto& field, Regression& regression) {
  field("metric", regression.metric);
  field("stat", regression.statistic);
  field("better", regression.better);
  field("tolerance", regression.tolerance);
  field("noise", regression.noise);
}

void fields(auto& field, Outlier& outlier) {
  field("metric", outlier.metric);
  field("stat", outlier.statistic);
  field("better", outlier.better);
  field("across", outlier.across);
  field("tolerance", outlier.tolerance);
}

void fields(auto& field, PlannedBenchmark& benchmark) {
  field("name", benchmark.name);
  field("workload", benchmark.workload);
  field("tags", benchmark.tags);
  field("variants", benchmark.variants);
  field("parameters", benchmark.settings.shown);
  field.sparse("steps", benchmark.shown_steps);
}

void fields(auto& field, PlannedCase& planned) {
  field("id", planned.id);
  field("benchmark", planned.benchmark);
  field.converted("axes", planned.axes, store_axes, restore_axes);
  field("parameters", planned.settings.shown);
  field("sampling", planned.sampling);
}

void fields(auto& field, GateCondition& condition) {
  field("text", condition.text);
  field.converted("check", condition.check, records::store_check, records::restore_check);
  field("bindings", condition.bindings);
}

void fields(auto& field, PlannedGate& gate) {
  field("name", gate.name);
  field("benchmark", gate.benchmark);
  field("text", gate.text);
  field("file", gate.position.file);
  field("line", gate.position.line);
  field("column", gate.position.column);
  field.converted("check", gate.check, records::store_check, records::restore_check);
  field("regression", gate.regression);
  field("outlier", gate.outlier);
  field("uses_intervals", gate.uses_intervals);
  field("optional", gate.optional);
  field.added("if_applicable", gate.if_applicable);
  fields(field, gate.consequence);
  field.if_present("if", gate.condition);
  field("any", gate.any);
  field("groups", gate.groups);
  field("absent", gate.absent);
  field("lost", gate.lost);
  field.converted("where", gate.where, store_axes, restore_axes);
  field("deselected", gate.deselected);
}

void fields(auto& field, Plan& plan) {
  field("suites", plan.suites);
  field.sparse("revision", plan.revision);
  field("benchmarks", plan.benchmarks);
  field("cases", plan.cases);
  field("gates", plan.gates);
  field("left_out", plan.left_out);
}

namespace records {

Json store_plan(const Plan& plan) {
  return encode(plan);
}

Plan restore_plan(const Json& data) {
  auto plan = decode<Plan>(data);
  for (const PlannedCase& planned : plan.cases)
    require(planned.benchmark < plan.benchmarks.size(), "a stored case is of no benchmark");
  for (const PlannedGate& gate : plan.gates) check_bindings(gate, plan.cases.size());
  return plan;
}

Json store_check(const Check& check) {
  return check.left.empty() ? Json() : encode(check);
}

Check restore_check(const Json& stored) {
  if (stored.is_null()) return {};
  auto check = decode<Check>(stored);
  for (const Operand& operand : check.operands())
    require(operand.source <= check.references.size(), "a stored check is malformed");
  return check;
}

}  // namespace records
}  // namespace ikbench
