#pragma once

// Structs as JSON. A struct lists its fields once, and that list both writes and reads it:
//
//   void fields(auto& field, Doubt& doubt) {
//     field("metric", doubt.metric);
//     field.sparse("reason", doubt.reason);
//   }
//
// Put `fields` in the struct's own namespace. A field may be a number, a text, a duration, an enum
// that has a name_of(), a Json or such a struct, or an optional, vector, array or map of those.
// JSON text has null for NaN and infinity, so make a double optional if it may be either.

#include <ikbench/units.h>

#include <algorithm>
#include <stdexcept>
#include <type_traits>

#include "harness/base/json.h"

namespace ikbench {

template <typename T>
Json encode(const T& value);
/// Throws std::runtime_error, which names the field, if `json` is no T.
template <typename T>
T decode(const Json& json);

class FieldWriter {
 public:
  /// It is always written. Reading fails without it, unless it is an optional or a Json.
  void operator()(const char* key, const auto& member) {
    members.emplace_back(key, encode(member));
  }
  /// It is always written, but earlier releases did not write it. It then keeps its default.
  void added(const char* key, const auto& member) { (*this)(key, member); }
  /// It is written only if it differs from `usual`, which must be its default.
  template <typename T>
  void sparse(const char* key, const T& member, const T& usual = T()) {
    if (member != usual) (*this)(key, member);
  }
  /// The same for an optional of what cannot be compared.
  void if_present(const char* key, const auto& member) {
    if (member) (*this)(key, member);
  }
  /// It is written for other programs, and we never read it. An empty optional is left out.
  void write_only(const char* key, const auto& member) {
    if (Json json = encode(member); !json.is_null()) members.emplace_back(key, std::move(json));
  }
  /// It is stored in another shape, which `store` makes and `restore` reads.
  void converted(const char* key, const auto& member, auto store, auto /*restore*/) {
    members.emplace_back(key, store(member));
  }

  JsonMembers members;
};

class FieldReader {
 public:
  explicit FieldReader(const Json& json) : json_(json) { as_map(json); }

  template <typename T>
  void operator()(const char* key, T& member) const {
    converted(key, member, nullptr, decode<T>);
  }
  void added(const char* key, auto& member) const {
    if (find_member(json_, key) != nullptr) (*this)(key, member);
  }
  void sparse(const char* key, auto& member, const auto&... /*usual*/) const { added(key, member); }
  void if_present(const char* key, auto& member) const { added(key, member); }
  void write_only(const char* /*key*/, const auto& /*member*/) const {}
  void converted(const char* key, auto& member, auto /*store*/, auto restore) const {
    try {
      member = restore(lookup(json_, key));
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(std::string("in `") + key + "`, " + error.what());
    }
  }

 private:
  const Json& json_;
};

/// The enumerator that name_of() calls `name`. Past the last one, name_of() must give nothing.
template <typename Enum>
Enum enum_named(std::string_view name) {
  for (int i = 0; !name_of(static_cast<Enum>(i)).empty(); ++i) {
    if (name_of(static_cast<Enum>(i)) == name) return static_cast<Enum>(i);
  }
  throw std::runtime_error("the name '" + std::string(name) + "' is unknown");
}

/// For name_of(): `names` are in the order of the enumerators.
std::string_view name_among(auto value, std::initializer_list<std::string_view> names) {
  const auto index = static_cast<std::size_t>(value);
  return index < names.size() ? names.begin()[index] : std::string_view();
}

template <typename T>
Json encode(const T& value) {
  if constexpr (std::is_same_v<T, Json> || std::is_same_v<T, std::string> ||
                std::is_same_v<T, Seconds> || std::is_arithmetic_v<T>) {
    return value;
  } else if constexpr (std::is_enum_v<T>) {
    return name_of(value);
  } else if constexpr (requires { value.to_json(); }) {
    return value.to_json();
  } else if constexpr (requires { value.has_value(); }) {
    return value ? encode(*value) : Json();
  } else if constexpr (requires { typename T::mapped_type; }) {
    JsonMembers members;
    for (const auto& [key, each] : value) members.emplace_back(key, encode(each));
    return map_of(std::move(members));
  } else if constexpr (requires { value.begin(); }) {
    Json::array_t items;
    items.reserve(value.size());
    for (const auto& each : value) items.push_back(encode(each));
    return items;
  } else {
    FieldWriter writer;
    writer.members.reserve(16);
    fields(writer, const_cast<T&>(value));
    return map_of(std::move(writer.members));
  }
}

template <typename T>
T decode(const Json& json) {
  T value{};
  if constexpr (std::is_same_v<T, Json>) {
    value = json;
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = as_text(json);
  } else if constexpr (std::is_same_v<T, bool>) {
    value = as_bool(json);
  } else if constexpr (std::is_integral_v<T>) {
    value = as_integer_of<T>(json);
  } else if constexpr (std::is_same_v<T, double> || std::is_same_v<T, Seconds>) {
    value = T(as_number(json));
  } else if constexpr (std::is_enum_v<T>) {
    value = enum_named<T>(as_text(json));
  } else if constexpr (requires { T::from_json(json); }) {
    value = T::from_json(json);
  } else if constexpr (requires { value.has_value(); }) {
    if (!json.is_null()) value = decode<typename T::value_type>(json);
  } else if constexpr (requires { typename T::mapped_type; }) {
    for (const auto& [key, each] : as_map(json)) value[key] = decode<typename T::mapped_type>(each);
  } else if constexpr (requires { value.clear(); }) {
    for (const Json& each : as_list(json)) value.push_back(decode<typename T::value_type>(each));
  } else if constexpr (requires { value.begin(); }) {
    if (as_list(json).size() != value.size())
      throw std::runtime_error("a list has the wrong length");
    std::ranges::transform(as_list(json), value.begin(), decode<typename T::value_type>);
  } else {
    FieldReader reader(json);
    fields(reader, value);
  }
  return value;
}

}  // namespace ikbench
