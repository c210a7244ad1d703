#include "harness/formats/saved_json.h"

#include <fmt/format.h>

#include <stdexcept>

#include "harness/base/json.h"
#include "harness/base/text.h"

namespace ikbench::formats {
namespace {

/// The first habit outside the strings that JSON does not allow, or nullptr.
const char* habit_in(std::string_view text) {
  bool after_colon = false;  // With nothing since but spaces, or the start of a number.
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    const char c = text[at];
    if (c == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
    } else if (c == ',') {
      if (after_colon && is_digit(text[at - 1]) && rest.size() > 1 && is_digit(rest[1]))
        return "a number holds a comma: write decimals with a point (LC_ALL=C makes a program do "
               "so)";
      const std::size_t next = rest.find_first_not_of(" \t\r\n", 1);
      if (next != rest.npos && (rest[next] == '}' || rest[next] == ']'))
        return "a comma follows the last item: remove it";
    } else if (c == '#' || rest.starts_with("//") || rest.starts_with("/*")) {
      return "JSON has no comments";
    } else if (c == '\'' || rest.starts_with("“") || rest.starts_with("„")) {
      return "JSON takes only straight double quotes";
    }
    after_colon = c == ':' || (after_colon && (c == ' ' || c == '-' || c == '.' || is_digit(c)));
  }
  return nullptr;
}

}  // namespace

void refuse_other_encodings(std::string_view start) {
  if (start.starts_with("\x1F\x8B") || start.starts_with("PK\x03\x04") ||
      start.starts_with("\x28\xB5\x2F\xFD"))
    throw std::runtime_error("it is compressed; unpack it first");
  // Without a byte order mark, one half of a first ASCII character is zero.
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") ||
      (start.size() > 1 && (start[0] == '\0') != (start[1] == '\0')))
    throw std::runtime_error("it is UTF-16; save it as UTF-8");
}

Json parse_saved_json(std::string_view text) {
  try {
    return parse_json(text);
  } catch (const std::runtime_error& error) {
    const char* habit =
        find_invalid_utf8(text) ? "it may be in Latin-1: save it as UTF-8" : habit_in(text);
    if (habit == nullptr) throw;
    throw std::runtime_error(fmt::format("{}; {}", error.what(), habit));
  }
}

}  // namespace ikbench::formats
