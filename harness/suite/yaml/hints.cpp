#include "harness/suite/yaml/hints.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.h"

namespace ikbench::suite {
namespace {

constexpr std::size_t kNotFound = std::string_view::npos;

/// Looks along one line for a quote that stays open, or a bare ${x} inside brackets.
std::optional<SuiteMistake> inspect_line(const SourcePtr& source, std::size_t start) {
  const std::string_view line = source->line_at(start);
  int brackets = 0;
  char previous = ':';  // The last character that was not a space.
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    const bool starts_value = std::string_view(":-[{,").find(previous) != kNotFound;
    if (c == '#' && (at == 0 || line[at - 1] == ' ')) break;
    if (line.substr(at).starts_with(":\u00A0")) {
      return SuiteMistake({source, start + at + 1, 2}, "a no-break space follows this colon",
                          "replace it with a plain space");
    }
    if (c == '$' && brackets > 0 && line.substr(at).starts_with("${")) {
      return unquoted_variable(source, start + at);
    }
    if ((c == '"' || c == '\'') && starts_value) {
      const auto end = find_closing_quote(line, at);
      if (!end) return unclosed_quote(source, start + at);
      at = *end - 1;
    }
    if ((c == '[' || c == '{') && starts_value) ++brackets;
    if (c != ' ') previous = c;
  }
  return std::nullopt;
}

}  // namespace

std::size_t skip_properties(std::string_view text, std::size_t at) {
  while (at < text.size() && (text[at] == '&' || text[at] == '!')) {
    at = text.find_first_not_of(" \t\n", text.find_first_of(" \t\n", at));
  }
  return std::min(at, text.size());
}

std::optional<std::size_t> find_closing_quote(std::string_view text, std::size_t at) {
  const char quote = text[at];
  for (++at; at < text.size(); ++at) {
    const bool escape = quote == '"' ? text[at] == '\\' : text.substr(at).starts_with("''");
    if (escape) {
      ++at;
    } else if (text[at] == quote) {
      return at + 1;
    }
  }
  return std::nullopt;
}

SuiteMistake unclosed_quote(const SourcePtr& source, std::size_t at) {
  return {{source, at},
          "this quote is not closed",
          fmt::format("end the value with {}, or indent the lines that continue it",
                      source->text()[at])};
}

SuiteMistake unquoted_variable(const SourcePtr& source, std::size_t at) {
  const std::string_view rest = source->line_at(at).substr(at - source->line_start(at));
  const std::string_view variable = rest.substr(0, std::min(rest.find('}'), rest.size()) + 1);
  return {{source, at, variable.size()},
          "a variable inside {…} or […] needs quotes",
          fmt::format("put the whole value in quotes, as in \"{}\"", shorten(variable, 40))};
}

std::optional<SuiteMistake> tab_indentation(const SourcePtr& source, std::size_t at) {
  const std::string_view line = source->line_at(at);
  const std::size_t content = line.find_first_not_of(" \t");
  const std::size_t tab = line.substr(0, content).find('\t');
  if (content == kNotFound || line[content] == '#' || tab == kNotFound) return std::nullopt;
  return SuiteMistake({source, source->line_start(at) + tab}, "this line is indented with a tab",
                      "YAML indents with spaces only");
}

SuiteMistake explain_syntax_error(const SourcePtr& source, std::size_t good, std::size_t at,
                                  std::optional<std::size_t> open_bracket,
                                  const std::string& message) {
  for (std::size_t start = source->line_start(good); start <= at && start < source->text().size();
       start += source->line_at(start).size() + 1) {
    if (auto mistake = tab_indentation(source, start); mistake && !open_bracket) return *mistake;
    if (auto mistake = inspect_line(source, start)) return *mistake;
  }
  const auto says = [&](const char* words) { return message.find(words) != kNotFound; };
  if (open_bracket && (says("flow") || says("illegal block entry"))) {
    const bool list = source->text()[*open_bracket] == '[';
    return {{source, *open_bracket},
            fmt::format("this bracket is still open at line {}", source->position_of(at).line),
            fmt::format("close it with '{}', and put commas between its items", list ? ']' : '}')};
  }
  const Location here{source, at};
  if (says("anchor is not defined")) {
    return {here, "this alias has no anchor before it",
            "write &name on an earlier value, or quote text that starts with *"};
  }
  if (says("escape")) {
    return {here, "this is not a YAML escape", "put text with backslashes in single quotes"};
  }
  if (says("illegal map value")) {
    return {here, "a ': ' cannot stand here",
            "line this key up with its siblings, or quote a value that holds ': '"};
  }
  return {here, "this is not valid YAML: " + message,
          "check the indentation, and quote a value that starts with a symbol"};
}

}  // namespace ikbench::suite
