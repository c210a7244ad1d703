#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/base/lists.h"

namespace ikbench {

constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}
constexpr bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
/// A letter, a digit or an underscore.
constexpr bool is_word_char(char c) {
  return is_letter(c) || is_digit(c) || c == '_';
}
/// Word characters only, and no digit first.
bool is_identifier(std::string_view text);

/// ASCII only, whatever the locale.
std::string to_lower(std::string_view text);
std::string_view trim(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
std::string replace_all(std::string text, std::string_view part, std::string_view replacement);
/// From texts such as NAME=value. The first of a name counts, and one with no `=` does not.
std::map<std::string, std::string> assignments_in(const std::vector<std::string>& texts);
/// Each of the `special` characters becomes a % and two hex digits.
std::string percent_encode(std::string_view text, std::string_view special);
/// The number that `text` is or, unless `whole`, starts with.
template <typename Number>
std::optional<Number> parse_number(std::string_view text, bool whole = true) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || (whole && end != text.end())) return std::nullopt;
  return number;
}
/// For short lists, whose order matters.
inline void add_once(std::vector<std::string>& texts, const std::string& text) {
  if (find_in(texts, text) == nullptr) texts.push_back(text);
}
/// "1 case", "2 cases", "5,000 cases".
std::string count_of(std::size_t count, std::string_view noun);

/// The offset of the first byte that is not part of valid UTF-8.
std::optional<std::size_t> find_invalid_utf8(std::string_view text);
/// Replaces each invalid byte with U+FFFD.
std::string repair_utf8(std::string_view text);
std::size_t count_characters(std::string_view utf8);
/// At most `limit` characters, the last of them an ellipsis if any were cut.
std::string shorten(std::string_view utf8, std::size_t limit);
/// Makes text safe for one line of a terminal: control characters become escapes.
std::string printable(std::string_view text);

/// The candidate that `word` is most probably a misspelling of.
std::optional<std::string> nearest(std::string_view word,
                                   const std::vector<std::string>& candidates);
/// "did you mean 'x'?", or else a list of the candidates.
std::string suggest(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace ikbench
