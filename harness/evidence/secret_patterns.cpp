#include "harness/evidence/secret_patterns.h"

#include <algorithm>
#include <optional>
#include <string>

#include "harness/base/regex.h"
#include "harness/base/text.h"
#include "harness/evidence/secret_names.h"

namespace ikbench::evidence {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

template <typename Predicate>
std::size_t skip(std::string_view text, std::size_t at, Predicate wanted) {
  while (at < text.size() && wanted(text[at])) ++at;
  return at;
}

std::size_t skip_blanks(std::string_view text, std::size_t at) {
  return skip(text, at, [](char c) { return c == ' ' || c == '\t'; });
}

std::size_t skip_spaces(std::string_view text, std::size_t at) {
  return skip(text, at, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
}

std::size_t skip_until(std::string_view text, std::size_t at, std::string_view stops) {
  return std::min(text.find_first_of(stops, at), text.size());
}

bool is_at(std::string_view text, std::size_t at, char c) {
  return at < text.size() && text[at] == c;
}

/// A stand-in, an id or a digest.
constexpr const char* kPublicWord = R"(\[redacted\]|\$\{env\.\w*\}|(?:ev_|sha256:)[0-9a-f]{64})";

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
  static const Regex literal("^([0-9.-]*|[tT]rue|[fF]alse|null|None)$");
  return literal.is_in(word);
}

/// Passes the `b` of Python's `b'…'`.
std::size_t skip_string_prefix(std::string_view text, std::size_t at) {
  return is_at(text, at, 'b') && quote_at(text, at + 1) ? at + 1 : at;
}

/// Passes openings such as `[`, `Some(` and `Some([`.
std::size_t skip_wrappers(std::string_view text, std::size_t at) {
  constexpr int kDeepest = 4;
  for (int depth = 0; depth < kDeepest; ++depth) {
    const std::size_t bracket = skip(text, at, is_word_char);
    if (!is_at(text, bracket, '(') && !is_at(text, bracket, '[')) break;
    at = skip_spaces(text, bracket + 1);
  }
  return at;
}

bool may_be_digits(std::string_view name) {
  return name.find("pass") != kNowhere || name.find("api") != kNowhere;
}

/// Numbers and booleans are no strings, and give an empty span; but a password or an API key may
/// be all digits.
Span bare_value(std::string_view text, std::size_t begin, std::string_view name,
                std::string_view stops) {
  std::size_t end = skip_until(text, begin, stops);
  while (end > begin && std::string_view(",;)\\").find(text[end - 1]) != kNowhere) --end;
  const bool harmless = !may_be_digits(name) && is_literal(text.substr(begin, end - begin));
  return {harmless ? end : begin, end};
}

/// Collects the values that follow secret names.
class AssignedSecrets {
 public:
  explicit AssignedSecrets(std::string_view text) : text_(text) {}

  std::vector<Span> find() && {
    const auto in_name = [](char c) { return is_word_char(c) || c == '-'; };
    while (at_ < text_.size()) {
      const Span key{at_, skip(text_, at_, in_name)};
      at_ = std::max(key.end, at_ + 1);
      if (key.end == key.begin || key.end == text_.size()) continue;
      if (is_secret_key(view(key))) {
        take_value_of(key);
      } else if (is_signature(key)) {
        take({key.end + 1, skip_until(text_, key.end + 1, " \t\r\n\"'&\\<>)")});
      } else if (view(key) == "Bearer" && text_[key.end] == ' ') {
        const Span token = bare_value(text_, key.end + 1, "", kWordStops);
        if (looks_generated(view(token))) take(token);
      }
    }
    return std::move(spans_);
  }

 private:
  static constexpr std::string_view kWordStops = " \t\r\n\"'";

  std::string_view view(Span span) const { return text_.substr(span.begin, span.end - span.begin); }
  char before(std::size_t at) const { return at > 0 ? text_[at - 1] : '\n'; }

  void take(Span value) {
    if (!reveals_nothing(view(value))) spans_.push_back(value);
    at_ = std::max(at_, value.end);
  }

  /// Whether `key` is the parameter of a URL that signs it. HTML and JSON may escape its `&`.
  bool is_signature(Span key) const {
    static const Regex parameter(
        R"((?i)^([?&;]|.u0026)(.*signature|sig|hmac|jwt|awsaccesskeyid|(code))=)");
    if (key.begin == 0 || text_[key.end] != '=') return false;
    const auto found = parameter.search(view({key.begin - 1, key.end + 1}));
    if (!found) return false;
    // Azure Functions take their key so.
    return found->back().empty() ||
           looks_generated(view({key.end + 1, skip_until(text_, key.end + 1, " \t\r\n\"'&")}));
  }

  /// Takes the string at `at`, or all those in the list or the wrapper there, as in `['a', 'b']`
  /// and `Some("a")`. False if there is none.
  bool take_strings(std::size_t at) {
    const std::size_t inside = skip_wrappers(text_, at);
    const bool is_wrapped = inside > at;
    bool found = false;
    for (at = skip_string_prefix(text_, inside); const auto quote = quote_at(text_, at);) {
      const Span value = quoted_value(text_, at, *quote);
      take(value);
      found = true;
      const std::size_t comma = skip_blanks(text_, value.end + quote->length());
      if (!is_wrapped || !is_at(text_, comma, ',')) break;
      at = skip_string_prefix(text_, skip_spaces(text_, comma + 1));
    }
    return found;
  }

  /// As take_strings, for `[a, b]` and `Some(a)`. Numbers and booleans stay.
  bool take_bracketed(std::size_t at, std::string_view name) {
    const std::size_t inside = skip_wrappers(text_, at);
    if (inside == at || text_.substr(at).starts_with(kRedacted)) return false;
    const std::size_t end = skip_until(text_, inside, "()[]\r\n");
    if (!is_at(text_, end, ']') && !is_at(text_, end, ')')) return false;
    const std::string_view items = view({inside, end});
    const bool are_literals =
        is_literal(items) || items.find_first_not_of("0123456789, ") == kNowhere;
    // What only starts like a wrapper, as the password `ab(1)c` does, goes whole.
    const std::size_t word_end = skip_until(text_, end, " \t\r\n\"'&,");
    const bool is_closed = view({end, word_end}).find_first_not_of(")]};") == kNowhere;
    const bool is_harmless = is_closed && (items.empty() || (are_literals && !may_be_digits(name)));
    take({is_harmless ? word_end : at, word_end});
    return true;
  }

  /// The items of a YAML list on the lines after `at`.
  void take_block_list(std::size_t at, std::string_view name) {
    while (is_at(text_, at, '\n') || is_at(text_, at, '\r')) {
      const std::size_t dash = skip_spaces(text_, at);
      if (!text_.substr(dash).starts_with("- ")) return;
      if (!take_strings(dash + 2)) take(bare_value(text_, dash + 2, name, kWordStops));
      at = skip_blanks(text_, at_ + (quote_at(text_, at_) ? 1 : 0));
    }
  }

  /// The item after `'--api-key',` in a list of arguments, or after `('cookie',` in a pair.
  void take_next_item(std::size_t at, std::string_view name) {
    at = skip_string_prefix(text_, at);
    const auto quote = quote_at(text_, at);
    if (!quote || is_at(text_, at + quote->length(), '-')) return;
    const Span value = quoted_value(text_, at, *quote);
    const std::size_t after = value.end + quote->length();
    const bool ends_pair = is_at(text_, after, ')') || is_at(text_, after, ']');
    if (name.starts_with("--") || (ends_pair && is_credential(name, view(value)))) take(value);
  }

  /// What follows `key:`, from `at`.
  void take_after_colon(Span key, std::string_view name, std::size_t at) {
    const bool is_header = name.ends_with("authorization") || name.ends_with("cookie");
    const std::string_view stops = is_header ? "\r\n\"'" : kWordStops;
    if (before(at) != ':') {
      const Span value = bare_value(text_, at, name, stops);
      // "unexpected token: brace" is prose.
      if ((name != "key" && name != "token") || looks_generated(view(value))) take(value);
      return;
    }
    // Without a space it is a header, or an axis of a case id, or a name in C++.
    if (is_at(text_, at, ':')) return;
    const std::string_view ends = before(key.begin) == '/' ? " \t\r\n\"'/" : stops;
    // A glance decides, or `key:key:key:…` would take quadratic time.
    constexpr std::size_t kGlance = 64;
    if (!is_credential(name, view(bare_value(text_.substr(0, at + kGlance), at, name, ends))))
      return;
    Span value = bare_value(text_, at, name, ends);
    while (value.end > value.begin && (before(value.end) == ':' || before(value.end) == '.'))
      --value.end;
    take(value);
  }

  void take_value_of(Span key) {
    const std::string name = to_lower(view(key));
    const std::optional<Quote> closing = quote_at(text_, key.end);
    const std::size_t after_key = key.end + (closing ? closing->length() : 0);
    const std::size_t at = skip_blanks(text_, after_key);
    const char separator = at < text_.size() ? text_[at] : '\n';

    if (separator == ',' && closing) {
      take_next_item(skip_spaces(text_, at + 1), name);
    } else if (separator == ':' || separator == '=') {
      const std::size_t start = closing ? skip_spaces(text_, at + 1) : skip_blanks(text_, at + 1);
      if (take_strings(start) || closing) return;
      const bool is_spaced = start > at + 1;
      if (separator == '=' && (is_at(text_, at + 1, '=') || is_spaced != (at > after_key))) return;
      // A case id may hold brackets.
      if ((separator == '=' || is_spaced) && take_bracketed(start, name)) return;
      if (separator == '=') {
        take(bare_value(text_, start, name, " \t\r\n\"'&"));
      } else if (is_at(text_, start, '\n') || is_at(text_, start, '\r')) {
        take_block_list(start, name);
      } else {
        take_after_colon(key, name, start);
      }
    } else if (name.starts_with("--") && !closing && at > key.end && separator != '-') {
      if (!take_strings(at)) take(bare_value(text_, at, name, kWordStops));
    }
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::vector<Span> spans_;
};

void add_unless_harmless(std::vector<Span>& spans, std::string_view text, Span span) {
  if (!reveals_nothing(text.substr(span.begin, span.end - span.begin))) spans.push_back(span);
}

}  // namespace

std::vector<Span> find_public_words(std::string_view text) {
  static const Regex word(std::string("^[0-9a-f]{64}$|") + kPublicWord + "([0-9a-f]?)");
  std::vector<Span> spans;
  for (std::size_t at = 0; const auto found = word.search(text, at);) {
    const auto begin = static_cast<std::size_t>(found->front().data() - text.data());
    at = begin + found->front().size();
    // With a further digit, it is no digest.
    if (found->back().empty()) spans.push_back({begin, at});
  }
  return spans;
}

bool reveals_nothing(std::string_view value) {
  static const Regex harmless(std::string("^(Bearer )?(") + kPublicWord + ")?$");
  return harmless.is_in(value);
}

std::vector<Span> find_assigned_secrets(std::string_view text) {
  return AssignedSecrets(text).find();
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
