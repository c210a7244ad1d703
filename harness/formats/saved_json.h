#pragma once

// What editors, shells and locales do to JSON, named where a parser would say "syntax error".

#include <ikbench/json.h>

#include <string_view>

namespace ikbench::formats {

/// Throws std::runtime_error if a JSON file that starts so is UTF-16 or compressed. Four bytes do.
void refuse_other_encodings(std::string_view start);

/// As parse_json, but it names a decimal comma, a trailing comma, a comment or a wrong quote.
Json parse_saved_json(std::string_view text);

}  // namespace ikbench::formats
