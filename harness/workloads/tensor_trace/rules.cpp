#include "harness/workloads/tensor_trace/rules.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>

#include "harness/base/mistake.h"
#include "harness/base/quantity.h"
#include "harness/base/text.h"
#include "harness/workloads/tensor_trace/parameters.h"

namespace ikbench::tensor_trace {
namespace {

constexpr const char* kOverrideForm =
    "write it as in [{layers: 0-1, explosion: 1000, collapse: 0}, {steps: logits, explosion: 100}]";

/// One text, or a list of them.
std::string joined(const Json& value) {
  if (value.is_string()) return as_text(value);
  if (!value.is_array() || !std::ranges::all_of(as_list(value), &Json::is_string))
    throw Mistake("`layers` is no list of layers", "write it as in 0-3,7");
  return join(as_texts(value), ",");
}

std::vector<std::string> names_in(const Json& value) {
  if (value.is_string()) return {as_text(value)};
  if (!value.is_array() || as_list(value).empty() ||
      !std::ranges::all_of(as_list(value), &Json::is_string))
    throw Mistake("`steps` is no list of names", kOverrideForm);
  return as_texts(value);
}

}  // namespace

LayerSet::LayerSet(const std::string& text) {
  const auto is_number = [](std::string_view word) {
    return !word.empty() && word.size() < 10 && std::ranges::all_of(word, is_digit);
  };
  for (const std::string& range : split(text, ',')) {
    const std::vector<std::string> ends = split(range, '-');
    if (ends.size() > 2 || !is_number(trim(ends.front())) || !is_number(trim(ends.back())) ||
        std::stoll(ends.front()) > std::stoll(ends.back())) {
      throw Mistake(fmt::format("'{}' is no layer or range of layers", range),
                    "write them as in 0-3,7");
    }
    ranges_.emplace_back(std::stoll(ends.front()), std::stoll(ends.back()));
  }
}

bool LayerSet::contains(std::optional<std::int64_t> layer) const {
  return std::ranges::any_of(
      ranges_, [&](const auto& range) { return layer >= range.first && layer <= range.second; });
}

std::optional<std::int64_t> LayerSet::first_outside(const std::set<std::int64_t>& present) const {
  for (auto [layer, last] : ranges_) {
    while (layer <= last && present.contains(layer)) ++layer;
    if (layer <= last) return layer;
  }
  return std::nullopt;
}

std::optional<std::int64_t> Rules::layer_missing_from(const Dump& dump) const {
  std::set<std::int64_t> present;
  for (const Step& step : dump.steps) {
    if (step.layer) present.insert(*step.layer);
  }
  return layers_ ? layers_->first_outside(present) : std::nullopt;
}

const char* name_of(Anomaly anomaly) {
  constexpr std::array kNames{"", "NaN", "infinity", "explosion", "collapse"};
  return kNames.at(static_cast<std::size_t>(anomaly));
}

bool Rules::Override::reaches(const Step& step) const {
  const auto matches = [&](const std::string& pattern) {
    return ::fnmatch(pattern.c_str(), step.tensor.name.c_str(), 0) == 0;
  };
  return (!layers || layers->contains(step.layer)) &&
         (steps.empty() || std::ranges::any_of(steps, matches));
}

std::vector<Rules::Override> Rules::overrides_in(const Json& list) {
  std::vector<Override> overrides;
  if (list.is_null()) return overrides;
  if (!list.is_array()) throw Mistake("`overrides` is no list", kOverrideForm);
  for (const Json& entry : as_list(list)) {
    Override& added = overrides.emplace_back();
    if (!lookup(entry, "layers").is_null()) added.layers.emplace(joined(lookup(entry, "layers")));
    if (!lookup(entry, "steps").is_null()) added.steps = names_in(lookup(entry, "steps"));
    if (!added.layers && added.steps.empty())
      throw Mistake("an override needs `layers` or `steps`", kOverrideForm);
    for (const auto& [key, value] : as_map(entry)) {
      if (key == "layers" || key == "steps") continue;
      if ((key != "explosion" && key != "collapse") || !value.is_string())
        throw Mistake(fmt::format("an override cannot have that `{}`", key), kOverrideForm);
      (key == "explosion" ? added.explosion : added.collapse) =
          parse_quantity(as_text(value), kPlain).value;
    }
  }
  return overrides;
}

std::vector<Problem> Rules::validate(const Parameters& parameters) {
  const ParameterSpec* wrong = &param::layers;
  try {
    if (parameters.has(param::layers))
      static_cast<void>(LayerSet(joined(parameters[param::layers])));
    wrong = &param::overrides;
    overrides_in(parameters[param::overrides]);
  } catch (const Mistake& mistake) {
    return {{{wrong->name}, mistake.what(), mistake.fix()}};
  }
  return {};
}

Rules::Rules(const Parameters& parameters)
    : explosion_(parameters[param::explosion]),
      collapse_(parameters[param::collapse]),
      overrides_(overrides_in(parameters[param::overrides])) {
  if (parameters.has(param::layers)) layers_.emplace(joined(parameters[param::layers]));
}

Anomaly Rules::anomaly_in(const Step& step, std::optional<double> previous) const {
  double explosion = explosion_;
  double collapse = collapse_;
  for (const Override& each : overrides_) {
    if (!each.reaches(step)) continue;
    explosion = each.explosion.value_or(explosion);
    collapse = each.collapse.value_or(collapse);
  }
  const Statistics& own = step.statistics;
  if (own.has_nan) return Anomaly::NotANumber;
  if (own.has_infinity) return Anomaly::Infinity;
  if (!own.magnitude) return Anomaly::None;
  if (previous > 0 && *own.magnitude > explosion * *previous) return Anomaly::Explosion;
  return *own.magnitude < collapse ? Anomaly::Collapse : Anomaly::None;
}

}  // namespace ikbench::tensor_trace
