#include "harness/workloads/quality/notation.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "harness/base/regex.h"
#include "harness/base/text.h"

namespace ikbench::quality {
namespace {

using Spelling = std::pair<std::string_view, std::string_view>;

constexpr Spelling kSpellings[] = {{"\u2212", "-"}, {"{,}", ","}, {"\\!", ""}, {"\\$", ""},
                                   {"$", ""},       {"€", ""},    {"£", ""}};
constexpr std::array kThinSpaces{"\\,", "\\;", "\\ ", "\u2009", "\u202F"};
constexpr std::array kFonts{"\\text{",   "\\textbf{", "\\textrm{",
                            "\\mathrm{", "\\mathbf{", "\\mbox{"};

// Each `take` moves `text` past what it finds at its start, and leaves it alone otherwise.

bool take(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

bool take_any(std::string_view& text, const auto& starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return take(text, start); });
}

std::string_view leading_digits(std::string_view text) {
  return text.substr(0, text.find_first_not_of("0123456789"));
}

/// Only one of whole numbers. Gives it as "1/2", or else nothing.
std::string take_fraction(std::string_view& text) {
  static const Regex fraction(R"(^\\[dt]?frac\{(\d+)\}\{(\d+)\})");
  const auto found = text.starts_with('\\') ? fraction.search(text) : std::nullopt;
  if (!found) return "";
  text.remove_prefix(found->front().size());
  return std::string(found->at(1)).append("/").append(found->at(2));
}

}  // namespace

std::string plain_notation(std::string_view text) {
  std::string plain;
  std::vector<bool> is_font;  // For each brace that is open.
  while (!text.empty()) {
    const bool after_digit = !plain.empty() && is_digit(plain.back());
    const Spelling* spelling = std::ranges::find_if(
        kSpellings, [&](const Spelling& each) { return text.starts_with(each.first); });
    if (spelling != std::end(kSpellings)) {
      take(text, spelling->first);
      plain += spelling->second;
    } else if (take_any(text, kThinSpaces)) {
      plain += after_digit && leading_digits(text).size() == 3 ? ',' : ' ';
    } else if (take_any(text, kFonts)) {
      is_font.push_back(true);
      // One space parts a unit from its number, however many were written.
      while (take(text, " ") || take(text, "~")) plain += plain.ends_with(' ') ? "" : " ";
      if (!plain.empty() && is_digit(plain.back()) && !text.empty() && is_letter(text.front()))
        plain += ' ';
    } else if (const std::string fraction = take_fraction(text); !fraction.empty()) {
      plain.append(after_digit ? " " : "").append(fraction);
    } else {
      const char next = text.front();
      text.remove_prefix(1);
      const bool closes = next == '}' && !is_font.empty();
      if (!closes || !is_font.back()) plain += next;
      if (closes) is_font.pop_back();
      if (next == '{') is_font.push_back(false);
    }
  }
  return plain;
}

}  // namespace ikbench::quality
