#pragma once

// Text for terminals and logs.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace ikbench::reporters {

inline constexpr std::size_t kPageWidth = 100;

enum class Tone { Good, Bad, Doubtful, Strong, Faint };

/// Colour only ever repeats what the words say.
struct Style {
  bool colour = false;
  std::string paint(Tone tone, std::string_view text) const;
};

std::string pad(std::string_view text, std::size_t width);

/// As `printable`, but keeps the line breaks.
std::string printable_lines(std::string_view text);
/// The same for XML and HTML: between tags, or in an attribute within double quotes.
std::string escape_markup(std::string_view text);

/// Breaks text at spaces to fit the page. `lead` starts the first line, and is taken to be `indent`
/// characters wide, as the other lines' margin is. Control characters are made visible, and a
/// line that would start with `::` gets a backslash first.
std::string wrap(std::string_view lead, std::size_t indent, std::string_view text);

/// Lines up the columns, two spaces apart. A row's last cell wraps, and widens no column.
std::string tabulate(const std::vector<std::vector<std::string>>& rows, std::size_t indent);

}  // namespace ikbench::reporters
