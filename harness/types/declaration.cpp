#include "harness/types/declaration.h"

#include <algorithm>

namespace ikbench {

const ParameterSpec* Declaration::parameter(std::string_view parameter_name) const {
  const auto found = std::ranges::find(parameters, parameter_name, &ParameterSpec::name);
  return found == parameters.end() ? nullptr : &*found;
}

std::vector<std::string> Declaration::parameter_names() const {
  std::vector<std::string> names;
  names.reserve(parameters.size());
  for (const ParameterSpec& spec : parameters) names.push_back(spec.name);
  return names;
}

std::vector<std::string> keywords_of(const ParameterSpec& spec) {
  std::vector<std::string> keywords = spec.keywords;
  if (spec.discovered_from && std::ranges::find(keywords, kDiscover) == keywords.end()) {
    keywords.emplace_back(kDiscover);
  }
  return keywords;
}

std::optional<Dimension> dimension_of(ParameterType type) {
  switch (type) {
    case ParameterType::Integer:
    case ParameterType::Number: return kPlain;
    case ParameterType::Size: return kSize;
    case ParameterType::Duration: return kTime;
    case ParameterType::Bandwidth: return kBandwidth;
    case ParameterType::Rate: return kRate;
    default: return std::nullopt;
  }
}

std::string_view name_of(ParameterType type) {
  switch (type) {
    case ParameterType::Integer: return "integer";
    case ParameterType::Number: return "number";
    case ParameterType::Boolean: return "boolean";
    case ParameterType::Size: return "size";
    case ParameterType::Duration: return "duration";
    case ParameterType::Bandwidth: return "bandwidth";
    case ParameterType::Rate: return "rate";
    case ParameterType::Text: return "text";
    case ParameterType::Choice: return "choice";
    case ParameterType::Path: return "path";
    case ParameterType::TextList: return "list";
    case ParameterType::Command: return "command";
    case ParameterType::Environment: return "environment";
    case ParameterType::Structure: return "structure";
    case ParameterType::Json: return "JSON object";
    case ParameterType::Headers: return "headers";
  }
  return {};
}

std::string_view name_of(Role role) {
  switch (role) {
    case Role::Defining: return "defining";
    case Role::UnderTest: return "under test";
    case Role::Incidental: return "incidental";
  }
  return {};
}

std::string_view name_of(MetricKind kind) {
  switch (kind) {
    case MetricKind::Exact: return "exact";
    case MetricKind::Sampled: return "sampled";
    case MetricKind::Distribution: return "distribution";
    case MetricKind::Estimate: return "estimate";
  }
  return {};
}

std::string_view name_of(Better better) {
  switch (better) {
    case Better::Higher: return "higher";
    case Better::Lower: return "lower";
    case Better::Neither: return "neither";
  }
  return {};
}

std::string_view name_of(Mode mode) {
  switch (mode) {
    case Mode::Looped: return "looped";
    case Mode::SelfTimed: return "self-timed";
    case Mode::OneShot: return "one-shot";
  }
  return {};
}

Better better_named(std::string_view name) {
  for (const Better better : {Better::Higher, Better::Lower, Better::Neither}) {
    if (name_of(better) == name) return better;
  }
  throw std::runtime_error("a metric has an unknown direction");
}

}  // namespace ikbench
