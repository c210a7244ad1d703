#pragma once

// JSON as text.

#include <ikbench/json.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ikbench {

/// The most lists and maps that may lie one inside another.
inline constexpr std::size_t kDeepestJson = 128;

/// Reads untrusted JSON. Throws std::runtime_error, naming the cause, for bad syntax or UTF-8, a
/// repeated key, trailing bytes, or more than 128 levels. Integers keep all their digits.
Json parse_json(std::string_view text);

/// Indented, in the maps' own order, with a final newline. NaN and infinity become null, and
/// invalid UTF-8 becomes U+FFFD.
std::string indented_json(const Json& value);

/// The same for a value that lies `depth` levels within a text, without the final newline.
void append_indented_json(std::string& out, const Json& value, std::size_t depth);

/// With no white space, in the maps' own order.
std::string compact_json(const Json& value);

/// RFC 8785, except that an integer keeps all its digits.
std::string canonical_json(const Json& value);
/// The same for a map, without one of its members.
std::string canonical_json(const Json& map, std::string_view left_out);

/// Use these to make a large map, with keys that differ. Adding to a Json's own map searches it,
/// and copies every value each time that it grows.
using JsonMembers = std::vector<std::pair<std::string, Json>>;
Json map_with_room(std::size_t members);
Json map_of(JsonMembers&& members);
JsonMembers take_members(Json&& map);

void erase_members_if(Json& map, const auto& is_unwanted) {
  JsonMembers members = take_members(std::move(map));
  std::erase_if(members, is_unwanted);
  map = map_of(std::move(members));
}

}  // namespace ikbench
