#include "harness/suite/schema.h"

#include <span>

#include "harness/base/json.h"
#include "harness/suite/read/keys.h"
#include "harness/suite/read/parameter.h"
#include "harness/types/plan.h"
#include "harness/types/service.h"

namespace ikbench::suite {
namespace {

using Map = Value::Map;
using List = Value::List;

Value reference(const std::string& name) {
  return Map{{"$ref", "#/definitions/" + name}};
}

Value any_of(List choices) {
  return Map{{"anyOf", std::move(choices)}};
}

/// Draft-07 ignores whatever stands beside a `$ref`.
Value described(Value schema, std::string_view help) {
  if (schema.find("$ref") != nullptr) schema = Map{{"allOf", List{schema}}};
  schema.set("description", help);
  return schema;
}

Value object_of(std::span<const Key> keys, const std::vector<std::string>& required) {
  Value properties;
  for (const Key& key : keys) {
    properties.set(key.name, described(parse_json(key.schema), key.help));
  }
  Value schema =
      Map{{"type", "object"}, {"properties", properties}, {"additionalProperties", false}};
  if (!required.empty()) schema.set("required", required);
  return schema;
}

Value quantity(const std::string& units, bool may_be_bare) {
  List choices{Map{{"type", "string"},
                   {"pattern", "^[-+]?[0-9.]+([eE][-+]?[0-9]+)? *(" + units + ")" +
                                   (may_be_bare ? "?$" : "$")}},
               reference("variable")};
  if (may_be_bare) choices.emplace_back(Map{{"type", "number"}});
  return any_of(std::move(choices));
}

Value schema_of_type(const ParameterSpec& spec) {
  const List scalar{"string", "number", "boolean"};
  switch (spec.type) {
    case ParameterType::Integer: {
      Value schema = Map{{"type", "integer"}};
      if (spec.minimum) schema.set("minimum", spec.minimum);
      if (spec.maximum) schema.set("maximum", spec.maximum);
      return schema;
    }
    case ParameterType::Boolean: return Map{{"type", "boolean"}};
    case ParameterType::Choice: return {};
    case ParameterType::Text:
    case ParameterType::Path: return Map{{"type", scalar}};
    case ParameterType::TextList:
    case ParameterType::Command: return Map{{"type", List{"array", "string", "number", "boolean"}}};
    case ParameterType::Json: return Map{{"type", List{"object", "string"}}};
    case ParameterType::Headers:
    case ParameterType::Environment:
      return Map{{"type", "object"}, {"additionalProperties", Map{{"type", scalar}}}};
    case ParameterType::Structure: return spec.schema.is_null() ? Map() : spec.schema;
    default: return reference(std::string(name_of(spec.type)));
  }
}

Value schema_of(const ParameterSpec& spec) {
  List choices;
  if (Value own = schema_of_type(spec); !own.is_null()) choices.push_back(std::move(own));
  const std::vector<std::string> keywords = keywords_of(spec);
  if (!keywords.empty()) choices.emplace_back(Map{{"enum", keywords}});
  choices.push_back(reference("variable"));
  Value schema = described(any_of(std::move(choices)), spec.help);
  if (spec.default_value) schema.set("default", spec.default_value);
  return schema;
}

/// Defines the workload's parameters, and gives the rule that applies them to its benchmarks.
Value rule_for(const Declaration& declaration, Value& definitions) {
  Value with = Map();
  Value matrix = Map();
  for (const ParameterSpec& spec : declaration.parameters) {
    const std::string name = declaration.name + "." + spec.name;
    definitions.set(name, schema_of(spec));
    with.set(spec.name, reference(name));
    matrix.set(spec.name, any_of({Map{{"type", "array"}, {"items", reference(name)}},
                                  reference("range"), reference(name)}));
  }
  const Value parameters = Map{{"properties", with}, {"additionalProperties", false}};
  with.set(kService, reference(kService));
  const Value variant = Map{{"properties", with}, {"additionalProperties", false}};
  return Map{
      {"if", Map{{"properties", Map{{"workload", Map{{"const", declaration.name}}}}},
                 {"required", List{"workload"}}}},
      {"then", Map{{"properties", Map{{"with", parameters},
                                      {"matrix", Map{{"properties", matrix}}},
                                      {"variants", Map{{"additionalProperties", variant}}}}}}}};
}

}  // namespace

Value suite_schema(const Registry& registry) {
  Value definitions =
      Map{{"variable", Map{{"type", "string"}, {"pattern", "\\$\\{.+\\}"}}},
          {"number", quantity("%", true)},
          {"size", quantity("[kKmMgGtTpP]?[iI]?[bB]?", true)},
          {"duration", quantity("[nNuUµμmM]?[sS]|sec|min|m|[hH]", false)},
          {"bandwidth", quantity("[kKmMgGtTpP]?[iI]?[bB]/[sS]", false)},
          {"rate", quantity("/[sS]", true)},
          {"range", object_of(range_keys(), {"from", "to"})},
          {"workload", any_of({Map{{"enum", registry.names()}}, reference("variable")})},
          {kService, any_of({object_of(service_keys(), {}), reference("variable")})},
          {"regression", object_of(regression_keys(), {"metric", "tolerance"})},
          {"outlier", object_of(outlier_keys(), {"metric", "across", "tolerance"})},
          {"gate", overlay(object_of(gate_keys(), {"benchmark"}),
                           Map{{"oneOf", List{Map{{"required", List{"check"}}},
                                              Map{{"required", List{"regression"}}},
                                              Map{{"required", List{"outlier"}}}}}})},
          {"defaults", object_of(benchmark_keys().subspan(1), {})}};
  List rules;
  for (const auto& workload : registry.all())
    rules.push_back(rule_for(workload->declaration(), definitions));
  Value benchmark = object_of(benchmark_keys(), {"name"});
  benchmark.set("allOf", std::move(rules));
  definitions.set("benchmark", std::move(benchmark));

  const Value heading = Map{{"$schema", "http://json-schema.org/draft-07/schema#"},
                            {"title", "ikbench suite, version 1"},
                            {"$comment", "Written by `ikbench workloads --schema`."}};
  Value schema = overlay(heading, object_of(top_level_keys(), {}));
  schema.set("definitions", std::move(definitions));
  return schema;
}

}  // namespace ikbench::suite
