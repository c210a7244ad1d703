#include "harness/evidence/schema.h"

#include <fmt/format.h>
#include <schema_text.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "harness/base/json.h"
#include "harness/base/regex.h"
#include "harness/base/text.h"

// This knows only the keywords that our schema uses. A general validator does not say which keyword
// failed, and that decides whether another tool's record is wrong or merely newer.

namespace ikbench::evidence {
namespace {

constexpr int kMostOfAKeyword = 10;

const Json& whole_schema() {
  static const Json schema = parse_json(kEvidenceSchema);
  return schema;
}

const Json& resolved(const Json& schema) {
  const std::optional<std::string> path = optional_text(schema, "$ref");
  return path ? lookup(whole_schema(), "definitions", path->substr(path->rfind('/') + 1)) : schema;
}

/// Adds the required keys, and leaves out the others that are not known.
Json completed(const Json& known, const Json& schema) {
  if (known.is_number() && !std::isfinite(as_number(known))) return {};
  if (!known.is_object() && !(known.is_null() && lookup(schema, "type") == "object")) return known;
  Json whole = map_with_room(8);
  for (const Json& key : items_of(lookup(schema, "required")))
    whole[as_text(key)] = completed({}, resolved(lookup(schema, "properties", as_text(key))));
  for (const auto& [key, member] : members_of(known)) {
    const Json* own = find_member(lookup(schema, "properties"), key);
    Json value = own != nullptr ? completed(member, resolved(*own)) : member;
    if (own == nullptr || !value.is_null()) whole[key] = std::move(value);
  }
  return whole;
}

bool has_type(const Json& value, const Json& type) {
  if (type.is_array())
    return std::ranges::any_of(as_list(type),
                               [&](const Json& one) { return has_type(value, one); });
  const std::string& name = as_text(type);
  if (is_number(value))
    return name == "number" ||
           (name == "integer" && as_number(value) == std::trunc(as_number(value)));
  return name == (value.is_null()     ? "null"
                  : value.is_string() ? "string"
                  : value.is_array()  ? "array"
                  : value.is_object() ? "object"
                                      : "boolean");
}

bool matches(const std::string& text, const std::string& pattern) {
  static std::map<std::string, Regex> compiled;
  return compiled.try_emplace(pattern, pattern).first->second.is_in(text);
}

std::string quote(const Json& value) {
  return shorten(canonical_json(value), 60);
}

class Checker {
 public:
  void check(const Json& value, const Json& schema, const std::string& place) {
    if (find_member(schema, "$ref") != nullptr) return check(value, resolved(schema), place);
    if (const Json* type = find_member(schema, "type");
        type != nullptr && !has_type(value, *type)) {
      return add(place, "type",
                 "is no " + (type->is_string() ? as_text(*type) : join(as_texts(*type), " or ")));
    }
    check_scalar(value, schema, place);
    if (value.is_array()) check_list(as_list(value), schema, place);
    if (value.is_object()) check_map(value, schema, place);
    if (const Json* condition = find_member(schema, "if")) {
      Checker premise;
      Checker conclusion;
      premise.check(value, *condition, place);
      conclusion.check(value, lookup(schema, premise.violations.empty() ? "then" : "else"), place);
      if (!conclusion.violations.empty()) add(place, "if", "contradicts itself");
    }
  }

  std::vector<Violation> violations;

 private:
  void add(const std::string& place, const char* keyword, std::string message) {
    if (++counts_[keyword] <= kMostOfAKeyword)
      violations.push_back({place, keyword, std::move(message)});
  }

  void check_scalar(const Json& value, const Json& schema, const std::string& place) {
    if (const Json* only = find_member(schema, "const"); only != nullptr && value != *only)
      add(place, "const", fmt::format("is {}, not {}", quote(value), quote(*only)));
    if (const Json* known = find_member(schema, "enum");
        known != nullptr && std::ranges::count(as_list(*known), value) == 0) {
      add(place, "enum", fmt::format("{} is unknown", quote(value)));
    }
    if (const auto least = optional_number(schema, "minimum");
        least && is_number(value) && as_number(value) < *least) {
      add(place, "minimum", fmt::format("is below {}", *least));
    }
    if (!value.is_string()) return;
    if (const Json* pattern = find_member(schema, "pattern");
        pattern != nullptr && !matches(as_text(value), as_text(*pattern))) {
      add(place, "pattern", fmt::format("{} has the wrong form", quote(value)));
    }
    check_length(count_characters(as_text(value)), schema, "minLength", "maxLength", place);
  }

  void check_length(std::size_t length, const Json& schema, const char* least, const char* most,
                    const std::string& place) {
    const auto size = static_cast<double>(length);
    if (size < optional_number(schema, least).value_or(size)) add(place, least, "is too short");
    if (size > optional_number(schema, most).value_or(size)) add(place, most, "is too long");
  }

  void check_list(const Json::array_t& items, const Json& schema, const std::string& place) {
    check_length(items.size(), schema, "minItems", "maxItems", place);
    if (const Json* each = find_member(schema, "items")) {
      for (std::size_t i = 0; i < items.size(); ++i)
        check(items[i], *each, fmt::format("{}[{}]", place, i));
    }
    if (lookup(schema, "uniqueItems") != true) return;
    std::set<std::string> distinct;
    for (const Json& item : items) distinct.insert(canonical_json(item));
    if (distinct.size() < items.size()) add(place, "uniqueItems", "repeats an item");
  }

  void check_map(const Json& map, const Json& schema, const std::string& place) {
    const auto place_of = [&](std::string_view key) {
      return fmt::format("{}{}{}", place, place.empty() ? "" : ".", shorten(key, 60));
    };
    for (const std::string& key : as_texts(schema, "required")) {
      if (find_member(map, key) == nullptr) add(place_of(key), "required", "is missing");
    }
    for (const auto& [key, member] : as_map(map)) {
      if (const Json* own = find_member(lookup(schema, "properties"), key)) {
        check(member, *own, place_of(key));
      } else if (lookup(schema, "additionalProperties") == false) {
        add(place_of(key), "additionalProperties", "is an unknown key");
      }
    }
  }

  std::map<std::string_view, int> counts_;
};

}  // namespace

bool is_listed(const char* key, const std::string& value) {
  return find_in(as_list(whole_schema(), "properties", key, "enum"), Json(value)) != nullptr;
}

Json complete_identity(const Json& known) {
  const Json& schema = lookup(whole_schema(), "properties", "identity");
  Json identity = completed(known, schema);
  Checker checker;
  if (!known.is_null()) checker.check(identity, schema, "identity");
  if (checker.violations.empty()) return identity;
  const Violation& first = checker.violations.front();
  throw std::invalid_argument(printable("a record's " + first.place + " " + first.message));
}

std::vector<Violation> find_violations(const Json& record) {
  Checker checker;
  checker.check(record, whole_schema(), "");
  return std::move(checker.violations);
}

}  // namespace ikbench::evidence
