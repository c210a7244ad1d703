#include "harness/evidence/secret_patterns.h"

#include <algorithm>
#include <optional>
#include <string>

#include "harness/core/text.h"
#include "harness/evidence/secret_names.h"

namespace ikbench::evidence {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::size_t kDigestLength = 64;

template <typename Predicate>
std::size_t skip(std::string_view text, std::size_t at, Predicate wanted) {
  while (at < text.size() && wanted(text[at])) ++at;
  return at;
}

std::size_t skip_blanks(std::string_view text, std::size_t at) {
  return skip(text, at, [](char c) { return c == ' ' || c == '\t'; });
}

std::size_t skip_until(std::string_view text, std::size_t at, std::string_view stops) {
  return std::min(text.find_first_of(stops, at), text.size());
}

bool is_at(std::string_view text, std::size_t at, char c) {
  return at < text.size() && text[at] == c;
}

bool is_hex(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'f');
}

/// The length of the stand-in, id or digest that `text` starts with, or 0.
std::size_t public_word_length(std::string_view text) {
  constexpr std::string_view kVariable = "${env.";
  if (text.starts_with(kRedacted)) return kRedacted.size();
  if (text.starts_with(kVariable)) {
    const std::size_t end = skip(text, kVariable.size(), is_word_char);
    return is_at(text, end, '}') ? end + 1 : 0;
  }
  for (const std::string_view prefix : {"ev_", "sha256:"}) {
    const std::size_t length = prefix.size() + kDigestLength;
    if (text.starts_with(prefix) && skip(text, prefix.size(), is_hex) == length) return length;
  }
  return 0;
}

/// A quotation mark, with the backslashes that it gains when JSON is quoted inside JSON.
struct Quote {
  char mark = '"';
  std::size_t backslashes = 0;
  std::size_t length() const { return backslashes + 1; }
};

std::optional<Quote> quote_at(std::string_view text, std::size_t at) {
  constexpr std::size_t kMostBackslashes = 3;
  std::size_t count = 0;
  while (count < kMostBackslashes && is_at(text, at + count, '\\')) ++count;
  if (!is_at(text, at + count, '"') && !is_at(text, at + count, '\'')) return std::nullopt;
  return Quote{.mark = text[at + count], .backslashes = count};
}

/// What follows the opening quote at `at`, up to its partner or, with none, the end of the line.
/// Any later opening quote of the same form is a partner, so few searches can come to nothing.
Span quoted_value(std::string_view text, std::size_t at, Quote quote) {
  const std::size_t begin = at + quote.length();
  std::size_t run = 0;
  for (std::size_t i = begin; i < text.size(); ++i) {
    if (text[i] == quote.mark && run % (2 * quote.length()) == quote.backslashes) {
      return {begin, i - quote.backslashes};
    }
    run = text[i] == '\\' ? run + 1 : 0;
  }
  return {begin, skip_until(text, begin, "\r\n")};
}

bool is_literal(std::string_view word) {
  constexpr std::string_view kWords[] = {"true", "false", "null", "True", "False", "None"};
  return word.find_first_not_of("0123456789.-") == kNowhere ||
         std::ranges::find(kWords, word) != std::end(kWords);
}

bool looks_generated(std::string_view word) {
  constexpr std::size_t kShortest = 16;
  return word.size() >= kShortest && std::ranges::any_of(word, is_digit);
}

/// Numbers and booleans are no strings, and give an empty span; but a password or an API key may
/// be all digits.
Span bare_value(std::string_view text, std::size_t begin, std::string_view name,
                std::string_view stops) {
  std::size_t end = skip_until(text, begin, stops);
  while (end > begin && std::string_view(",;)\\").find(text[end - 1]) != kNowhere) --end;
  const bool credential = name.find("pass") != kNowhere || name.find("api") != kNowhere;
  const bool harmless = !credential && is_literal(text.substr(begin, end - begin));
  return {harmless ? end : begin, end};
}

/// The value that belongs to the secret name at `key`. It is empty if there is none.
Span value_after(std::string_view text, Span key) {
  constexpr std::string_view kWordStops = " \t\r\n\"'";
  const std::string name = to_lower(text.substr(key.begin, key.end - key.begin));
  const bool is_option = name.starts_with("--");
  const Span nothing{key.end, key.end};

  const std::optional<Quote> closing = quote_at(text, key.end);
  const std::size_t after_key = key.end + (closing ? closing->length() : 0);
  const std::size_t at = skip_blanks(text, after_key);
  const char separator = at < text.size() ? text[at] : '\n';

  if (separator == ':' || separator == '=' || (separator == ',' && is_option && closing)) {
    const std::size_t start = skip(text, at + 1, [&](char c) {
      return c == ' ' || c == '\t' || (closing && (c == '\n' || c == '\r'));
    });
    if (const auto quote = quote_at(text, start)) {
      const bool next_option = separator == ',' && is_at(text, start + quote->length(), '-');
      return next_option ? nothing : quoted_value(text, start, *quote);
    }
    if (closing) return nothing;
    const bool spaced = start > at + 1;
    if (separator == '=') {
      if (is_at(text, at + 1, '=') || spaced != (at > after_key)) return nothing;
      return bare_value(text, start, name, " \t\r\n\"'&");
    }
    // `key:value` is part of a case id.
    if (!spaced) return nothing;
    const bool is_header = name.ends_with("authorization") || name.ends_with("cookie");
    const Span value = bare_value(text, start, name, is_header ? "\r\n\"'" : kWordStops);
    // "unexpected token: brace" is prose.
    const bool is_prose = (name == "key" || name == "token") &&
                          !looks_generated(text.substr(value.begin, value.end - value.begin));
    return is_prose ? nothing : value;
  }

  if (!is_option || closing || at == key.end || separator == '-') return nothing;
  const auto quote = quote_at(text, at);
  return quote ? quoted_value(text, at, *quote) : bare_value(text, at, name, kWordStops);
}

void add_unless_harmless(std::vector<Span>& spans, std::string_view text, Span span) {
  if (!reveals_nothing(text.substr(span.begin, span.end - span.begin))) spans.push_back(span);
}

}  // namespace

std::vector<Span> find_public_words(std::string_view text) {
  if (text.size() == kDigestLength && std::ranges::all_of(text, is_hex)) return {{0, text.size()}};
  std::vector<Span> spans;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t length = public_word_length(text.substr(at));
    if (length > 0) spans.push_back({at, at + length});
    at += std::max<std::size_t>(length, 1);
  }
  return spans;
}

bool reveals_nothing(std::string_view value) {
  constexpr std::string_view kScheme = "Bearer ";
  if (value.starts_with(kScheme)) value.remove_prefix(kScheme.size());
  return public_word_length(value) == value.size();
}

std::vector<Span> find_assigned_secrets(std::string_view text) {
  const auto in_name = [](char c) { return is_word_char(c) || c == '-'; };
  std::vector<Span> spans;
  for (std::size_t at = 0; at < text.size();) {
    const Span name{at, skip(text, at, in_name)};
    if (name.end == at) {
      ++at;
    } else if (name.end < text.size() && is_secret_key(text.substr(at, name.end - at))) {
      const Span value = value_after(text, name);
      add_unless_harmless(spans, text, value);
      at = value.end;
    } else {
      at = name.end;
    }
  }
  return spans;
}

std::vector<Span> find_url_secrets(std::string_view text) {
  constexpr std::string_view kMark = "://";
  std::vector<Span> spans;
  for (std::size_t at = text.find(kMark); at != kNowhere; at = text.find(kMark, at)) {
    at += kMark.size();
    const std::string_view authority = text.substr(at, skip_until(text, at, "/?# \t\r\n\"") - at);
    const std::size_t end = authority.rfind('@');
    if (end == kNowhere) continue;
    if (const std::size_t colon = authority.find(':'); colon < end) {
      add_unless_harmless(spans, text, {at + colon + 1, at + end});
    } else if (looks_generated(authority.substr(0, end))) {
      add_unless_harmless(spans, text, {at, at + end});
    }
  }
  return spans;
}

}  // namespace ikbench::evidence
