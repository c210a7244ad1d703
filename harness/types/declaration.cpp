#include "harness/types/declaration.h"

#include "harness/base/fields.h"
#include "harness/base/text.h"

namespace ikbench {

const ParameterSpec* Declaration::parameter(std::string_view parameter_name) const {
  return find_in(parameters, parameter_name, &ParameterSpec::name);
}

std::vector<std::string> Declaration::parameter_names() const {
  return list_of(parameters, &ParameterSpec::name);
}

std::vector<std::string> keywords_of(const ParameterSpec& spec) {
  std::vector<std::string> keywords = spec.keywords;
  if (spec.discovered_from) add_once(keywords, kDiscover);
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
  return name_among(type, {"integer", "number", "boolean", "size", "duration", "bandwidth", "rate",
                           "text", "choice", "path", "list", "command", "environment", "structure",
                           "JSON object", "headers"});
}

std::string_view name_of(Role role) {
  return name_among(role, {"defining", "under test", "incidental"});
}

std::string_view name_of(MetricKind kind) {
  return name_among(kind, {"exact", "sampled", "distribution", "estimate"});
}

std::string_view name_of(Better better) {
  return name_among(better, {"higher", "lower", "neither"});
}

std::string_view name_of(Mode mode) {
  return name_among(mode, {"looped", "self-timed", "one-shot"});
}

}  // namespace ikbench
