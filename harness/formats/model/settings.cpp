#include "harness/formats/model/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "harness/base/text.h"
#include "harness/formats/loose_json.h"

namespace ikbench::formats {
namespace {

/// As in "128" and "false". Other text may be meant, such as a pattern of "LLLG".
bool is_quoted_by_mistake(const Value& value) {
  if (!value.is_text()) return false;
  const std::string text = to_lower(trim(value.text()));
  return text == "true" || text == "false" ||
         (!text.empty() && text.find_first_not_of("0123456789.,") == std::string::npos);
}

bool is_on(const Value& value) {
  if (value.is_number()) return value.number() > 0;
  if (value.is_list()) return !value.list().empty();
  return !value.is_null() && value != Value(false);
}

}  // namespace

ModelSettings::ModelSettings(const ModelFiles& model)
    : model_(model), outer_(members_of(model.settings)) {
  if (model.is_gguf) prefix_ = text("general.architecture") + ".";
  for (const char* key : {"text_config", "language_config", "llm_config"}) {
    if (const Value& inner = find(outer_, key); inner.is_map()) inner_ = members_of(inner);
  }
  if (is_params()) outer_.merge(members_of(find(outer_, "moe")));
}

const Value& ModelSettings::operator[](const char* key) const {
  const Value& own = find(is_gguf() ? outer_ : inner_, prefix_ + key);
  const Value& value = own.is_null() ? find(outer_, key) : own;
  if (model_.is_gguf || !is_quoted_by_mistake(value)) return value;
  throw std::runtime_error(
      fmt::format("{}: `{}` is the text \"{}\"; remove its quotes",
                  (model_.entry / (is_params() ? "params.json" : "config.json")).string(), key,
                  printable(shorten(value.text(), 40))));
}

bool ModelSettings::is_params() const {
  return outer_.contains("dim") && outer_.contains("n_layers") && !outer_.contains("architectures");
}

std::string ModelSettings::text(const char* key) const {
  return (*this)[key].is_text() ? shorten((*this)[key].text(), 200) : "";
}

std::optional<double> ModelSettings::count(Keys keys, std::size_t layer) const {
  for (const char* key : keys) {
    const Value* value = &(*this)[key];
    if (value->is_list() && layer < value->list().size()) value = &value->list()[layer];
    if (value->is_number() && value->number() >= 1 && value->number() < 1e12)
      return std::floor(value->number());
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
ModelSettings::Members ModelSettings::members_of(const Value& map) {
  Members members;
  if (!map.is_map()) return members;
  for (const auto& [key, value] : map.map()) {
    const std::size_t marked = key.ends_with(kRepeatedKey) ? kRepeatedKey.size() : 0;
    members[std::string_view(key).substr(0, key.size() - marked)] = &value;
  }
  return members;
}

const Value& ModelSettings::find(const Members& members, std::string_view key) {
  static const Value null;
  const auto found = members.find(key);
  return found == members.end() ? null : *found->second;
}

}  // namespace ikbench::formats
