#include "harness/suite/read/distribution.h"

#include <fmt/format.h>

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/suite/read/scalar.h"
#include "harness/suite/yaml/diagnostics.h"

namespace ikbench::suite {
namespace {

/// The two keys that each needs. Any may also have `min` and `max`.
const std::map<std::string, std::vector<std::string>> kFamilies{
    {"lognormal", {"median", "p95"}}, {"normal", {"mean", "stddev"}}, {"uniform", {"min", "max"}}};

std::vector<std::string> family_names() {
  return list_of(kFamilies, [](const auto& family) { return family.first; });
}

std::string family_in(const ParameterSpec& spec, const Node& node) {
  const NodePtr name = node.find("distribution");
  if (!name) {
    throw SuiteMistake(node, fmt::format("`{}` is a map with no `distribution`", spec.name),
                       "write a value, {distribution: uniform, min, max}, {distribution: normal, "
                       "mean, stddev} or {distribution: lognormal, median, p95}");
  }
  std::string family = to_lower(trim(as_text(*name, "distribution")));
  if (kFamilies.contains(family)) return family;
  throw SuiteMistake(*name,
                     fmt::format("there is no distribution '{}'", shorten(name->shown(), 40)),
                     suggest(family, family_names()));
}

void check_order(const Node& node, const Json& values) {
  for (const auto& [low, high] : {std::pair("min", "max"),
                                  {"median", "p95"},
                                  {"min", "mean"},
                                  {"mean", "max"},
                                  {"min", "median"},
                                  {"median", "max"}}) {
    if (node.find(high) && optional_number(values, low) > optional_number(values, high))
      throw SuiteMistake(*node.find(high), fmt::format("`{}` is below `{}`", high, low),
                         "correct one of them");
  }
  if (optional_number(values, "median") == 0)
    throw SuiteMistake(*node.find("median"), "a lognormal's `median` cannot be zero", "raise it");
}

}  // namespace

Setting read_distribution(const ParameterSpec& spec, const Node& node) {
  const std::string family = family_in(spec, node);
  const std::vector<std::string>& needed = kFamilies.at(family);
  std::vector<std::string> keys = needed;
  for (const char* key : {"min", "max"}) add_once(keys, key);
  Setting setting{Json{{"distribution", family}}, Json{{"distribution", family}}};
  for (const auto& [key, value] : node.entries) {
    if (key->text == "distribution") continue;
    if (find_in(keys, key->text) == nullptr) {
      throw SuiteMistake(
          *key, fmt::format("a {} distribution has no '{}'", family, shorten(key->text, 40)),
          "its keys are: " + join(keys, ", "));
    }
    ParameterSpec part{
        .name = key->text, .type = spec.type, .minimum = spec.minimum, .maximum = spec.maximum};
    // A mean of whole numbers need not be one.
    if (key->text == "mean" || key->text == "stddev") {
      if (part.type == ParameterType::Integer) part.type = ParameterType::Number;
      if (key->text == "stddev") part.minimum = 0;
    }
    const Setting one = convert(part, *value);
    setting.actual[key->text] = one.actual;
    setting.shown[key->text] = one.shown;
  }
  for (const std::string& key : needed) {
    if (!node.find(key))
      throw SuiteMistake(
          node, fmt::format("a {} distribution needs `{}`", family, join(needed, "` and `")),
          fmt::format("add `{}`", key));
  }
  check_order(node, setting.actual);
  return setting;
}

Json distribution_schema(const Json& value) {
  Json properties{{"distribution", Json{{"enum", family_names()}}}};
  for (const auto& [family, keys] : kFamilies) {
    for (const std::string& key : keys) properties[key] = value;
  }
  return Json{{"type", "object"},
              {"required", Json::array({"distribution"})},
              {"properties", properties},
              {"additionalProperties", false}};
}

}  // namespace ikbench::suite
