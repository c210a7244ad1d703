#pragma once

// JSON as Google Benchmark writes it, which a strict parser refuses.

#include <ikbench/json.h>

#include <cstddef>
#include <string_view>

namespace ikbench::formats {

/// Ends a key that stands for the second time in its object, as when a counter is called `threads`.
inline constexpr std::string_view kRepeatedKey = " (repeated)";

/// As parse_json, but a bare NaN or Infinity of either sign becomes null, a string may hold control
/// characters and invalid UTF-8, and a key may stand twice. A value takes up to a hundred bytes of
/// memory for two of text, so more than `most_values` are refused before any is built.
Json parse_loose_json(std::string_view text, std::size_t most_values);

}  // namespace ikbench::formats
