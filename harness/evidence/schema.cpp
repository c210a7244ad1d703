#include "harness/evidence/schema.h"

#include <fmt/format.h>
#include <schema_text.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <regex>
#include <set>

#include "harness/base/json.h"
#include "harness/base/text.h"

// This knows only the keywords that our schema uses. A general validator does not say which keyword
// failed, and that decides whether another tool's record is wrong or merely newer.

namespace ikbench::evidence {
namespace {

constexpr int kMostOfAKeyword = 10;
/// std::regex recurses on each character. No pattern here matches so long a text.
constexpr std::size_t kLongestMatch = 100;

const Value& whole_schema() {
  static const Value schema = parse_json(kEvidenceSchema);
  return schema;
}

bool has_type(const Value& value, const Value& type) {
  if (type.is_list())
    return std::ranges::any_of(type.list(), [&](const Value& one) { return has_type(value, one); });
  const std::string& name = type.text();
  if (value.is_number())
    return name == "number" || (name == "integer" && value.number() == std::trunc(value.number()));
  return name == (value.is_null()   ? "null"
                  : value.is_text() ? "string"
                  : value.is_list() ? "array"
                  : value.is_map()  ? "object"
                                    : "boolean");
}

bool matches(const std::string& text, const std::string& pattern) {
  static std::map<std::string, std::regex> compiled;
  return text.size() <= kLongestMatch &&
         std::regex_search(text, compiled.try_emplace(pattern, pattern).first->second);
}

std::string quote(const Value& value) {
  return shorten(canonical_json(value), 60);
}

class Checker {
 public:
  void check(const Value& value, const Value& schema, const std::string& place) {
    if (const Value* reference = schema.find("$ref")) {
      const std::string& path = reference->text();
      return check(value, whole_schema()["definitions"][path.substr(path.rfind('/') + 1)], place);
    }
    if (const Value* type = schema.find("type"); type != nullptr && !has_type(value, *type)) {
      return add(place, "type",
                 "is no " + (type->is_text() ? type->text() : join(type->texts(), " or ")));
    }
    check_scalar(value, schema, place);
    if (value.is_list()) check_list(value.list(), schema, place);
    if (value.is_map()) check_map(value, schema, place);
    if (const Value* condition = schema.find("if")) {
      Checker premise;
      Checker conclusion;
      premise.check(value, *condition, place);
      conclusion.check(value, schema[premise.violations.empty() ? "then" : "else"], place);
      if (!conclusion.violations.empty()) add(place, "if", "contradicts itself");
    }
  }

  std::vector<Violation> violations;

 private:
  void add(const std::string& place, const char* keyword, std::string message) {
    if (++counts_[keyword] <= kMostOfAKeyword)
      violations.push_back({place, keyword, std::move(message)});
  }

  void check_scalar(const Value& value, const Value& schema, const std::string& place) {
    if (const Value* only = schema.find("const"); only != nullptr && value != *only)
      add(place, "const", fmt::format("is {}, not {}", quote(value), quote(*only)));
    if (const Value* known = schema.find("enum");
        known != nullptr && std::ranges::count(known->list(), value) == 0) {
      add(place, "enum", fmt::format("{} is unknown", quote(value)));
    }
    if (const auto least = schema["minimum"].number_or_none();
        least && value.is_number() && value.number() < *least) {
      add(place, "minimum", fmt::format("is below {}", *least));
    }
    if (!value.is_text()) return;
    if (const Value* pattern = schema.find("pattern");
        pattern != nullptr && !matches(value.text(), pattern->text())) {
      add(place, "pattern", fmt::format("{} has the wrong form", quote(value)));
    }
    check_length(count_characters(value.text()), schema, "minLength", "maxLength", place);
  }

  void check_length(std::size_t length, const Value& schema, const char* least, const char* most,
                    const std::string& place) {
    const auto size = static_cast<double>(length);
    if (size < schema[least].number_or_none().value_or(size)) add(place, least, "is too short");
    if (size > schema[most].number_or_none().value_or(size)) add(place, most, "is too long");
  }

  void check_list(const Value::List& items, const Value& schema, const std::string& place) {
    check_length(items.size(), schema, "minItems", "maxItems", place);
    if (const Value* each = schema.find("items")) {
      for (std::size_t i = 0; i < items.size(); ++i)
        check(items[i], *each, fmt::format("{}[{}]", place, i));
    }
    if (schema["uniqueItems"] != Value(true)) return;
    std::set<std::string> distinct;
    for (const Value& item : items) distinct.insert(canonical_json(item));
    if (distinct.size() < items.size()) add(place, "uniqueItems", "repeats an item");
  }

  void check_map(const Value& map, const Value& schema, const std::string& place) {
    const auto place_of = [&](std::string_view key) {
      return fmt::format("{}{}{}", place, place.empty() ? "" : ".", shorten(key, 60));
    };
    if (const Value* required = schema.find("required")) {
      for (const Value& key : required->list()) {
        if (map.find(key.text()) == nullptr) add(place_of(key.text()), "required", "is missing");
      }
    }
    for (const auto& [key, member] : map.map()) {
      if (const Value* own = schema["properties"].find(key)) {
        check(member, *own, place_of(key));
      } else if (schema["additionalProperties"] == Value(false)) {
        add(place_of(key), "additionalProperties", "is an unknown key");
      }
    }
  }

  std::map<std::string_view, int> counts_;
};

}  // namespace

std::vector<Violation> find_violations(const Value& record) {
  Checker checker;
  checker.check(record, whole_schema(), "");
  return std::move(checker.violations);
}

}  // namespace ikbench::evidence
