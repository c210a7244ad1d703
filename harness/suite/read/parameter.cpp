#include "harness/suite/read/parameter.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <functional>

#include "harness/base/digest.h"
#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/suite/read/distribution.h"
#include "harness/suite/read/scalar.h"
#include "harness/suite/read/words.h"
#include "harness/suite/yaml/diagnostics.h"
#include "harness/suite/yaml/reader.h"

namespace ikbench::suite {
namespace {

/// The largest whole number of bytes that a double holds exactly.
constexpr double kLargestSize = 0x1p53;

std::string digest_of(const Json& value) {
  return "sha256:" + sha256_of(canonical_json(value));
}

Json to_number(const ParameterSpec& spec, const Node& node) {
  const Dimension dimension = *dimension_of(spec.type);
  const bool integer = spec.type == ParameterType::Integer;
  Json value = integer ? Json(as_integer(node, spec.name))
                       : Json(as_quantity(node, spec.name, dimension).value);
  const bool size = spec.type == ParameterType::Size;
  require_range(node, spec.name, as_number(value), dimension,
                spec.minimum || dimension == kPlain ? spec.minimum : 0,
                spec.maximum || !size ? spec.maximum : kLargestSize);
  if (!size) return value;
  // With a unit, as in 0.1GiB, a part of a byte is rounding and no mistake.
  if (as_number(value) != std::round(as_number(value)) && as_number(value) < 1000) {
    throw SuiteMistake(node, fmt::format("'{}' is not a whole number of bytes", node.shown()),
                       "write a size such as 4KiB or 1.5GiB");
  }
  return std::llround(as_number(value));
}

Json to_path(const ParameterSpec& spec, const Node& node) {
  as_name(node, spec.name);
  if (node.text.starts_with("~/")) {
    throw SuiteMistake(node, "no shell reads this path, so '~' is not the home folder",
                       "write ${env.HOME}/…");
  }
  std::filesystem::path path;
  for (const auto& part : node.location.source->folder() / node.text) {
    if (part != "." && !part.empty()) path /= part;
  }
  return path.string();
}

Json to_scalar(const ParameterSpec& spec, const Node& node) {
  const std::vector<std::string> keywords = keywords_of(spec);
  std::string word = to_lower(trim(as_text(node, spec.name)));
  if (std::ranges::find(keywords, word) != keywords.end()) return word;
  const bool meant_as_keyword = dimension_of(spec.type) && !keywords.empty() && is_identifier(word);
  if (spec.type == ParameterType::Choice || meant_as_keyword) {
    throw SuiteMistake(
        node, fmt::format("`{}` cannot be '{}'", spec.name, shorten(node.shown(), 40)),
        meant_as_keyword ? fmt::format("write {}, or one of: {}",
                                       describe(*dimension_of(spec.type)), join(keywords, ", "))
                         : suggest(word, keywords));
  }
  if (spec.type == ParameterType::Boolean) return as_boolean(node, spec.name);
  if (spec.type == ParameterType::Path) return to_path(spec, node);
  return spec.type == ParameterType::Text ? node.text : to_number(spec, node);
}

/// Items stay as typed, even `null` and `~`.
Setting to_texts(const ParameterSpec& spec, const Node& node) {
  if (!node.is_list())
    return {Json::array({as_text(node, spec.name)}), Json::array({node.shown()})};
  Setting setting{Json::array(), Json::array()};
  for (const NodePtr& item : node.items) {
    if (!item->is_scalar() && item->text.empty()) {
      throw SuiteMistake(*item, fmt::format("an item of `{}` is {}", spec.name, describe(*item)),
                         "put the item in quotes");
    }
    as_list(setting.actual).emplace_back(item->text);
    as_list(setting.shown).emplace_back(item->shown());
  }
  return setting;
}

Setting to_command(const ParameterSpec& spec, const Node& node) {
  const Setting words = to_texts(spec, node);
  if (as_list(words.actual).empty() || as_text(as_list(words.actual).front()).empty()) {
    throw SuiteMistake(node, fmt::format("`{}` names no program", spec.name),
                       "write a command, as in [python3, bench.py]");
  }
  const std::filesystem::path program = as_text(as_list(words.shown).front());
  return {Json{{"arguments", words.actual}, {"folder", node.location.source->folder().string()}},
          Json{{"program", program.filename().string()}, {"digest", digest_of(words.shown)}}};
}

void require_map(const ParameterSpec& spec, const Node& node, const std::string& example) {
  if (!node.is_map())
    throw SuiteMistake(node,
                       fmt::format("`{}` must be a map, but is {}", spec.name, describe(node)),
                       "write it as in " + example);
}

Setting to_environment(const ParameterSpec& spec, const Node& node) {
  require_map(spec, node, "{NAME: value}");
  Json::object_t actual;
  Json::object_t shown;
  Json::array_t names;
  for (const auto& [key, value] : node.entries) {
    if (key->text.find('=') != std::string::npos) {
      throw SuiteMistake(*key, "a variable's name cannot hold '='", "write NAME: value");
    }
    if (value->is_null()) {
      throw SuiteMistake(*value, fmt::format("the environment variable {} is null", key->text),
                         "write \"\" for an empty value, or \"null\" for that word");
    }
    actual.emplace_back(key->text, as_text(*value, key->text));
    shown.emplace_back(key->text, value->shown());
    names.emplace_back(key->text);
  }
  return {std::move(actual), Json{{"names", names}, {"digest", digest_of(shown)}}};
}

Json to_tree(const Node& node, const std::function<Json(const Node&)>& read_scalar) {
  if (node.is_null()) return {};
  if (node.is_scalar()) return read_scalar(node);
  Json::array_t items;
  for (const NodePtr& item : node.items) items.push_back(to_tree(*item, read_scalar));
  if (node.is_list()) return items;
  Json::object_t members;
  for (const auto& [key, value] : node.entries)
    members.emplace_back(key->text, to_tree(*value, read_scalar));
  return members;
}

Setting to_headers(const ParameterSpec& spec, const Node& node) {
  require_map(spec, node, "{api-key: \"${env.MY_KEY}\"}");
  Setting setting{Json::object(), Json::array()};
  for (const auto& [key, value] : node.entries) {
    setting.actual[key->text] = trim(as_text(*value, key->text));
    as_list(setting.shown).emplace_back(key->text);
  }
  return setting;
}

/// Outside quotes, what JSON would read as a number or a boolean is one.
Json to_json_scalar(const Node& node, bool shown) {
  const std::string& text = shown ? node.shown() : node.text;
  if (node.location.source->text().substr(node.location.offset).find_first_of("\"'|>") == 0)
    return text;
  const std::string word = to_lower(text);
  if (word == "true" || word == "false") return word == "true";
  try {
    const Json number = parse_json(text.starts_with('.') ? "0" + text : text);
    return is_number(number) ? number : text;
  } catch (const std::runtime_error&) {
    return text;
  }
}

/// A map typed on the command line stays as it was typed if it is JSON already.
std::string to_json(const Node& node, bool shown) {
  const std::string& text = shown ? node.shown() : node.text;
  if (node.is_scalar() || (text.starts_with("{\"") && text.find("${") == text.npos)) return text;
  return compact_json(to_tree(node, [&](const Node& each) { return to_json_scalar(each, shown); }));
}

}  // namespace

NodePtr resolve_parameter(const ParameterSpec& spec, const NodePtr& written, Scope& scope) {
  return scope.resolve(spec.type == ParameterType::Command ? split_into_words(written) : written);
}

Setting convert(const ParameterSpec& spec, const Node& node) {
  if (spec.may_vary && node.is_map()) return read_distribution(spec, node);
  if (spec.may_be_list && node.is_list()) return to_texts(spec, node);
  switch (spec.type) {
    case ParameterType::TextList: return to_texts(spec, node);
    case ParameterType::Command: return to_command(spec, node);
    case ParameterType::Environment: return to_environment(spec, node);
    case ParameterType::Structure: return {to_tree(node, &Node::text), to_tree(node, &Node::shown)};
    case ParameterType::JsonText: return {to_json(node, false), to_json(node, true)};
    case ParameterType::Headers: return to_headers(spec, node);
    default: break;
  }
  const Json actual = to_scalar(spec, node);
  if (spec.empty_is_absent && as_text(actual).empty()) return {};
  const bool as_written = node.unresolved || spec.type == ParameterType::Path;
  return {actual, as_written ? node.shown() : actual};
}

Setting read_command(const std::string& key, const NodePtr& written, Scope& scope) {
  const ParameterSpec spec{.name = key, .type = ParameterType::Command};
  return convert(spec, *resolve_parameter(spec, written, scope));
}

Setting default_of(const ParameterSpec& spec, const Location& location) {
  const auto source = std::make_shared<const Source>(
      "the default of " + spec.name, location.source->folder(), *spec.default_value);
  const NodePtr node = read_typed_value(source);
  return convert(spec, spec.type == ParameterType::Command ? *split_into_words(node) : *node);
}

std::string spell_setting(const ParameterSpec& spec, const Json& shown) {
  if (shown.is_string()) return as_text(shown);
  if (spec.type == ParameterType::Integer || !shown.is_number()) return canonical_json(shown);
  return spell_quantity(as_number(shown), *dimension_of(spec.type));
}

}  // namespace ikbench::suite
