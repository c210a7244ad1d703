#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <forward_list>

#include "harness/base/json.h"
#include "harness/base/text.h"

namespace ikbench {
namespace {

/// Number::toString of ECMA-262, which RFC 8785 adopts in section 3.2.2.3.
void write_real(std::string& out, double real) {
  if (!std::isfinite(real)) {
    out += "null";
    return;
  }
  if (real < 0) out += '-';
  std::array<char, 32> buffer;
  char* const begin = buffer.data();
  char* const end =
      std::to_chars(begin, begin + buffer.size(), std::abs(real), std::chars_format::scientific)
          .ptr;
  char* const mark = std::find(begin, end, 'e');
  int exponent = 0;
  std::from_chars(mark + (mark[1] == '+' ? 2 : 1), end, exponent);
  const std::string_view digits(begin, std::remove(begin, mark, '.'));

  if (exponent < -6 || exponent > 20) {
    out += digits[0];
    if (digits.size() > 1) out.append(".").append(digits.substr(1));
    out.append(exponent < 0 ? "e-" : "e+").append(std::to_string(std::abs(exponent)));
  } else if (exponent < 0) {
    out.append("0.").append(static_cast<std::size_t>(-exponent) - 1, '0').append(digits);
  } else if (const auto whole = static_cast<std::size_t>(exponent) + 1; whole < digits.size()) {
    out.append(digits.substr(0, whole)).append(".").append(digits.substr(whole));
  } else {
    out.append(digits).append(whole - digits.size(), '0');
  }
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

/// ASCII that needs no escape, as nearly every text is. Without a branch, the loop is vectorised.
bool is_plain(std::string_view text) {
  unsigned char strays = 0;
  for (const char c : text)
    strays |=
        static_cast<unsigned char>(static_cast<signed char>(c) < 0x20 || c == '"' || c == '\\');
  return strays == 0;
}

void write_text(std::string& out, std::string_view text) {
  if (is_plain(text)) {
    out.append("\"").append(text) += '"';
  } else {
    out += Json(repair_utf8(text)).dump();
  }
}

void write_scalar(std::string& out, const Json& value) {
  switch (value.type()) {
    case Json::value_t::boolean: out += as_bool(value) ? "true" : "false"; break;
    case Json::value_t::number_integer: out += std::to_string(value.get<std::int64_t>()); break;
    case Json::value_t::number_unsigned: out += std::to_string(value.get<std::uint64_t>()); break;
    case Json::value_t::binary:
      out.append(value.get_binary().begin(), value.get_binary().end());
      break;
    case Json::value_t::number_float: write_real(out, value.get<double>()); break;
    case Json::value_t::string: write_text(out, as_text(value)); break;
    default: out += "null"; break;
  }
}

/// Orders UTF-8 as its UTF-16 code units would be. The two differ only in that U+E000 to U+FFFF,
/// whose lead bytes are EE and EF, come after the characters that need surrogates.
bool precedes_in_utf16(std::string_view a, std::string_view b) {
  const auto rank = [](unsigned char c) { return c == 0xEE || c == 0xEF ? c + 0x10 : c; };
  return std::ranges::lexicographical_compare(a, b, {}, rank, rank);
}

enum class KeyOrder { Canonical, AsGiven };

void write_compact(std::string& out, const Json& value, KeyOrder order);

void write_compact_map(std::string& out, const Json::object_t& map, KeyOrder order,
                       std::optional<std::string_view> left_out = {}) {
  using Entry = std::pair<std::string_view, const Json*>;
  std::vector<Entry> entries;
  entries.reserve(map.size());
  std::forward_list<std::string> repaired;
  for (const auto& [key, member] : map) {
    if (key != left_out)
      entries.emplace_back(is_ascii(key) ? key : repaired.emplace_front(repair_utf8(key)), &member);
  }
  if (order == KeyOrder::Canonical) std::ranges::sort(entries, precedes_in_utf16, &Entry::first);
  out += '{';
  for (const Entry& entry : entries) {
    if (&entry != entries.data()) out += ',';
    write_text(out, entry.first);
    out += ':';
    write_compact(out, *entry.second, order);
  }
  out += '}';
}

void write_compact(std::string& out, const Json& value, KeyOrder order) {
  if (value.is_object()) {
    write_compact_map(out, as_map(value), order);
  } else if (value.is_array()) {
    out += '[';
    for (const Json& item : as_list(value)) {
      if (&item != as_list(value).data()) out += ',';
      write_compact(out, item, order);
    }
    out += ']';
  } else {
    write_scalar(out, value);
  }
}

void start_line(std::string& out, std::size_t depth) {
  out.append("\n").append(2 * depth, ' ');
}

/// Samples and histograms would otherwise take a line a number.
bool fits_one_line(const Json::array_t& list) {
  return std::ranges::all_of(
      list, [](const Json& item) { return item.is_primitive() && !item.is_string(); });
}

void write_indented(std::string& out, const Json& value, std::size_t depth) {
  if (value.is_object()) {
    out += '{';
    for (const JsonMember& member : as_map(value)) {
      if (&member != as_map(value).data()) out += ',';
      start_line(out, depth + 1);
      write_text(out, member.first);
      out += ": ";
      write_indented(out, member.second, depth + 1);
    }
    if (!as_map(value).empty()) start_line(out, depth);
    out += '}';
  } else if (value.is_array()) {
    const bool one_line = fits_one_line(as_list(value));
    out += '[';
    for (const Json& item : as_list(value)) {
      if (&item != as_list(value).data()) out += one_line ? ", " : ",";
      if (!one_line) start_line(out, depth + 1);
      write_indented(out, item, depth + 1);
    }
    if (!one_line) start_line(out, depth);
    out += ']';
  } else {
    write_scalar(out, value);
  }
}

}  // namespace

std::string indented_json(const Json& value) {
  std::string out;
  write_indented(out, value, 0);
  out += '\n';
  return out;
}

void append_indented_json(std::string& out, const Json& value, std::size_t depth) {
  write_indented(out, value, depth);
}

std::string compact_json(const Json& value) {
  std::string out;
  write_compact(out, value, KeyOrder::AsGiven);
  return out;
}

std::string canonical_json(const Json& value) {
  std::string out;
  write_compact(out, value, KeyOrder::Canonical);
  return out;
}

std::string canonical_json(const Json& map, std::string_view left_out) {
  std::string out;
  write_compact_map(out, as_map(map), KeyOrder::Canonical, left_out);
  return out;
}

}  // namespace ikbench
