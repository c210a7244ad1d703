#pragma once

// JSON values, for what has no fixed type: a case's settings, a machine's facts, a server's reply.

#include <chrono>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ikbench {

/// Adds two conversions to the library's: an empty optional is null, and a duration is in seconds.
template <typename T, typename = void>
struct JsonSerializer : nlohmann::adl_serializer<T> {};
template <typename T>
struct JsonSerializer<std::optional<T>> {
  static void to_json(auto& json, const std::optional<T>& maybe) {
    if (maybe) json = *maybe;
  }
};
template <>
struct JsonSerializer<std::chrono::duration<double>> {
  static void to_json(auto& json, std::chrono::duration<double> time) { json = time.count(); }
};

/// nlohmann's tree, whose maps keep their order. Write with `json["key"] = value`, and read with
/// the functions below.
using Json =
    nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool, std::int64_t,
                         std::uint64_t, double, std::allocator, JsonSerializer>;
using JsonMember = Json::object_t::value_type;

/// The member called `key`, or nullptr if there is none or `json` is no map.
const Json* find_member(const Json& json, std::string_view key);

/// Also true of an integer beyond 64 bits, which the tree holds as a binary value of its digits.
bool is_number(const Json& json);

namespace detail {
using Keys = std::initializer_list<std::string_view>;
const Json& follow(const Json& json, Keys keys);
[[noreturn]] void refuse(Keys keys, const char* wanted);
bool to_bool(const Json& json, Keys keys);
std::int64_t to_integer(const Json& json, Keys keys);
double to_number(const Json& json, Keys keys);
const std::string& to_text(const Json& json, Keys keys);
const Json::array_t& to_list(const Json& json, Keys keys);
const Json::object_t& to_map(const Json& json, Keys keys);
std::vector<std::string> to_texts(const Json& json, Keys keys);
}  // namespace detail

/// What lies at the end of the keys, as in `lookup(record, "data", "case")`. Null if nothing does.
const Json& lookup(const Json& json, const auto&... keys) {
  return detail::follow(json, {keys...});
}

// These look up likewise. If they find another type, they throw a std::runtime_error that names the
// keys.

bool as_bool(const Json& json, const auto&... keys) {
  return detail::to_bool(json, {keys...});
}
std::int64_t as_integer(const Json& json, const auto&... keys) {
  return detail::to_integer(json, {keys...});
}
double as_number(const Json& json, const auto&... keys) {
  return detail::to_number(json, {keys...});
}
/// It also throws if the value is beyond T's range.
template <typename T>
T as_integer_of(const Json& json, const auto&... keys) {
  const Json& found = lookup(json, keys...);
  if (found.is_number_unsigned() && std::in_range<T>(found.get<std::uint64_t>()))
    return found.get<T>();
  if (std::in_range<T>(as_integer(json, keys...))) return found.get<T>();
  detail::refuse({keys...}, "an integer in the range that can be used");
}
const std::string& as_text(const Json& json, const auto&... keys) {
  return detail::to_text(json, {keys...});
}
const Json::array_t& as_list(const Json& json, const auto&... keys) {
  return detail::to_list(json, {keys...});
}
const Json::object_t& as_map(const Json& json, const auto&... keys) {
  return detail::to_map(json, {keys...});
}

// These three take null for nothing.

std::vector<std::string> as_texts(const Json& json, const auto&... keys) {
  return detail::to_texts(json, {keys...});
}
std::optional<double> optional_number(const Json& json, const auto&... keys) {
  if (lookup(json, keys...).is_null()) return std::nullopt;
  return as_number(json, keys...);
}
std::optional<std::string> optional_text(const Json& json, const auto&... keys) {
  if (lookup(json, keys...).is_null()) return std::nullopt;
  return as_text(json, keys...);
}

/// These two give the list or the map to change.
Json::array_t& as_list(Json& json);
Json::object_t& as_map(Json& json);

/// For what may be anything: the items of a list or the members of a map, and otherwise none.
const Json::array_t& items_of(const Json& json);
const Json::object_t& members_of(const Json& json);

/// Null for an empty text.
Json text_or_null(const std::string& text);

/// The members of `base`, with those of `changes` on top.
Json overlay(const Json& base, const Json& changes);

}  // namespace ikbench

/// On a const value, the library's `json["key"]` is undefined if the key is absent. Use lookup().
template <>
const ikbench::Json& ikbench::Json::operator[](const std::string& key) const = delete;
