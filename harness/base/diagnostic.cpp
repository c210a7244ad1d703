#include "harness/base/diagnostic.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.h"

namespace ikbench {
namespace {

constexpr std::size_t kWidestExcerpt = 120;

std::string_view without_first(std::string_view utf8, std::size_t characters) {
  std::size_t at = 0;
  for (; at < utf8.size(); ++at) {
    const bool starts_character = (static_cast<unsigned char>(utf8[at]) & 0xC0U) != 0x80U;
    if (starts_character && characters-- == 0) break;
  }
  return utf8.substr(at);
}

std::string excerpt(const Diagnostic& diagnostic) {
  std::string line = repair_utf8(diagnostic.line_text);
  std::ranges::replace_if(line, [](unsigned char c) { return c < 0x20 || c == 0x7F; }, ' ');
  std::size_t indent = diagnostic.position.column - 1;
  if (indent > kWidestExcerpt * 3 / 4) {
    const std::size_t kept = kWidestExcerpt / 4;
    line = fmt::format("…{}", without_first(line, indent - kept));
    indent = kept + 1;
  }
  const std::size_t width = std::clamp<std::size_t>(diagnostic.width, 1, kWidestExcerpt - indent);
  const std::string number = fmt::format("{:5}", diagnostic.position.line);
  return fmt::format("{} | {}\n{:{}} | {}{}{}{}\n", number, shorten(line, kWidestExcerpt), "",
                     number.size(), std::string(indent, ' '), std::string(width, '^'),
                     diagnostic.fix.empty() ? "" : " ", printable(diagnostic.fix));
}

}  // namespace

std::string spell(const SourcePosition& position) {
  if (position.line == 0) return position.file;
  return fmt::format("{}:{}:{}", position.file, position.line, position.column);
}

std::string render(const Diagnostic& diagnostic) {
  const std::string where = spell(diagnostic.position);
  std::string text =
      fmt::format("{}: {}: {}\n", where.empty() ? "ikbench" : printable(where),
                  diagnostic.is_error ? "error" : "warning", printable(diagnostic.message));
  if (diagnostic.position.line != 0) {
    text += excerpt(diagnostic);
  } else if (!diagnostic.fix.empty()) {
    text += fmt::format("  {}\n", printable(diagnostic.fix));
  }
  if (!diagnostic.note.empty()) text += fmt::format("  note: {}\n", printable(diagnostic.note));
  return text;
}

}  // namespace ikbench
