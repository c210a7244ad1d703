#include "harness/formats/model/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "harness/base/regex.h"
#include "harness/base/text.h"
#include "harness/formats/loose_json.h"

namespace ikbench::formats {
namespace {

/// As in "128" and "false". Other text may be meant, such as a pattern of "LLLG".
bool is_quoted_by_mistake(const Json& value) {
  static const Regex literal(R"((?i)^\s*(true|false|[0-9.,]+)\s*$)");
  return value.is_string() && literal.is_in(as_text(value));
}

bool is_on(const Json& value) {
  if (value.is_number()) return as_number(value) > 0;
  if (value.is_array()) return !as_list(value).empty();
  return !value.is_null() && value != false;
}

}  // namespace

ModelSettings::ModelSettings(const ModelFiles& model)
    : model_(model), outer_(members_of(model.settings)) {
  if (model.is_gguf) prefix_ = text("general.architecture") + ".";
  for (const char* key : {"text_config", "language_config", "llm_config"}) {
    if (const Json& inner = find(outer_, key); inner.is_object()) inner_ = members_of(inner);
  }
  if (is_params()) outer_.merge(members_of(find(outer_, "moe")));
}

const Json& ModelSettings::operator[](const char* key) const {
  const Json& own = find(is_gguf() ? outer_ : inner_, prefix_ + key);
  const Json& value = own.is_null() ? find(outer_, key) : own;
  if (model_.is_gguf || !is_quoted_by_mistake(value)) return value;
  throw std::runtime_error(
      fmt::format("{}: `{}` is the text \"{}\"; remove its quotes",
                  (model_.entry / (is_params() ? "params.json" : "config.json")).string(), key,
                  printable(shorten(as_text(value), 40))));
}

bool ModelSettings::is_params() const {
  return outer_.contains("dim") && outer_.contains("n_layers") && !outer_.contains("architectures");
}

std::string ModelSettings::text(const char* key) const {
  return (*this)[key].is_string() ? shorten(as_text((*this)[key]), 200) : "";
}

std::optional<double> ModelSettings::count(Keys keys, std::size_t layer) const {
  for (const char* key : keys) {
    const Json* value = &(*this)[key];
    if (value->is_array() && layer < as_list(*value).size()) value = &as_list(*value)[layer];
    if (value->is_number() && as_number(*value) >= 1 && as_number(*value) < 1e12)
      return std::floor(as_number(*value));
  }
  return std::nullopt;
}

std::optional<std::string> ModelSettings::key_with(Keys words, Keys exceptions) const {
  std::optional<std::string_view> first;
  for (const auto& [name, value] : inner_.empty() ? outer_ : inner_) {
    if (!name.starts_with(prefix_) || !is_on(*value)) continue;
    const std::string_view key = name.substr(prefix_.size());
    const auto is_in_key = [key](const char* word) { return key.find(word) != key.npos; };
    if (std::ranges::any_of(words, is_in_key) && std::ranges::none_of(exceptions, is_in_key))
      first = std::min(key, first.value_or(key));
  }
  return first ? std::optional(printable(shorten(*first, 60))) : std::nullopt;
}

/// Of a key that stands twice the later counts, as it does for the engines, which use Python.
ModelSettings::Members ModelSettings::members_of(const Json& map) {
  Members members;
  if (!map.is_object()) return members;
  for (const auto& [key, value] : as_map(map)) {
    const std::size_t marked = key.ends_with(kRepeatedKey) ? kRepeatedKey.size() : 0;
    members[std::string_view(key).substr(0, key.size() - marked)] = &value;
  }
  return members;
}

const Json& ModelSettings::find(const Members& members, std::string_view key) {
  static const Json null;
  const auto found = members.find(key);
  return found == members.end() ? null : *found->second;
}

}  // namespace ikbench::formats
