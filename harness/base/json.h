#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "harness/base/value.h"

namespace ikbench {

/// The most lists and maps that may lie one inside another.
inline constexpr std::size_t kDeepestJson = 128;

/// Reads untrusted JSON. Throws std::runtime_error, naming the cause, for bad syntax or UTF-8, a
/// repeated key, trailing bytes, or more than 128 levels. Integers keep all their digits.
Value parse_json(std::string_view text);

/// Indented, in the maps' own order, with a final newline. NaN and infinity become null, and
/// invalid UTF-8 becomes U+FFFD.
std::string indented_json(const Value& value);

/// The same for a value that lies `depth` levels within a text, without the final newline.
void append_indented_json(std::string& out, const Value& value, std::size_t depth);

/// With no white space, in the maps' own order.
std::string compact_json(const Value& value);

/// RFC 8785, except that an integer keeps all its digits.
std::string canonical_json(const Value& value);

}  // namespace ikbench
