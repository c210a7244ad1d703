#include "reporters/layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "harness/base/text.h"

namespace ikbench::reporters {
namespace {

/// The length of the space that `text` starts with, which may be any of Unicode's, or 0.
std::size_t space_length(std::string_view text) {
  for (const std::string_view space :
       {" ", "\u00A0", "\u1680", "\u2028", "\u2029", "\u202F", "\u205F", "\u3000"}) {
    if (text.starts_with(space)) return space.size();
  }
  const std::string_view first = text.substr(0, 3);
  return first >= "\u2000" && first <= "\u200A" ? first.size() : 0;
}

/// GitHub Actions takes a line that starts with `::`, after any spaces, for a command.
std::string escape_commands(std::string_view text) {
  std::vector<std::string> lines = split(text, '\n');
  for (std::string& line : lines) {
    std::string_view rest = line;
    while (const std::size_t length = space_length(rest)) rest.remove_prefix(length);
    if (rest.starts_with("::")) line.insert(line.size() - rest.size(), 1, '\\');
  }
  return join(lines, "\n");
}

}  // namespace

std::string Style::paint(Tone tone, std::string_view text) const {
  constexpr std::array<std::string_view, 5> kCodes{"1;32", "1;31", "1;33", "1", "2"};
  if (!colour) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes.at(static_cast<std::size_t>(tone)), text);
}

std::string pad(std::string_view text, std::size_t width) {
  return std::string(text).append(width - std::min(width, count_characters(text)), ' ');
}

std::string printable_lines(std::string_view text) {
  std::vector<std::string> lines = split(text, '\n');
  for (std::string& line : lines) line = printable(line);
  return join(lines, "\n");
}

std::string wrap(std::string_view lead, std::size_t indent, std::string_view text) {
  constexpr std::size_t kNarrowest = 40;
  const std::size_t room = std::max(kNarrowest, kPageWidth - std::min(kPageWidth, indent));
  std::string out = lead.empty() ? std::string(indent, ' ') : std::string(lead);
  const std::string margin = "\n" + std::string(indent, ' ');
  bool first_line = true;
  for (const std::string& line : split(text, '\n')) {
    if (!std::exchange(first_line, false)) out += margin;
    std::size_t used = 0;
    for (const std::string& word : split(printable(line), ' ')) {
      const std::size_t width = count_characters(word);
      if (used > 0 && used + 1 + width > room) {
        out += margin;
        used = 0;
      }
      if (used > 0) out += ' ';
      out += word;
      used += width + (used > 0 ? 1 : 0);
    }
  }
  out.erase(out.find_last_not_of(' ') + 1);
  return escape_commands(out) + '\n';
}

std::string tabulate(const std::vector<std::vector<std::string>>& rows, std::size_t indent) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i) {
      widths[i] = std::max(widths[i], count_characters(printable(row[i])));
    }
  }
  std::string out;
  for (const auto& row : rows) {
    std::string lead(indent, ' ');
    for (std::size_t i = 0; i + 1 < row.size(); ++i) {
      if (widths[i] > 0) lead += pad(printable(row[i]), widths[i] + 2);
    }
    out += wrap(lead, count_characters(lead), row.back());
  }
  return out;
}

}  // namespace ikbench::reporters
