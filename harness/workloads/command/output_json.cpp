#include "harness/workloads/command/output_json.h"

#include "harness/base/text.h"

namespace ikbench::command {
namespace {

std::string_view without_closing_remarks(std::string_view output) {
  for (output = trim(output); !output.empty();) {
    const std::string_view line = output.substr(output.rfind('\n') + 1);
    if (line.ends_with(']') || line.find_first_of("{}") != std::string_view::npos) break;
    output = trim(output.substr(0, output.size() - line.size()));
  }
  return output;
}

bool is_escaped(std::string_view text, std::size_t at) {
  const std::size_t backslashes = at - (text.substr(0, at).find_last_not_of('\\') + 1);
  return backslashes % 2 == 1;
}

/// The position of the bracket that the last character of `text` closes.
std::optional<std::size_t> opening_bracket(std::string_view text) {
  if (!text.ends_with('}') && !text.ends_with(']')) return std::nullopt;
  std::size_t depth = 0;
  bool in_string = false;
  for (std::size_t at = text.size(); at-- > 0;) {
    const char c = text[at];
    if (c == '"' && !is_escaped(text, at)) in_string = !in_string;
    if (in_string) continue;
    if (c == '}' || c == ']') ++depth;
    if ((c == '{' || c == '[') && --depth == 0) return at;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string_view> find_json(std::string_view output) {
  output = without_closing_remarks(output);
  const std::optional<std::size_t> start = opening_bracket(output);
  if (!start || (*start > 0 && output[*start - 1] != '\n' && output[*start - 1] != '\r')) {
    return std::nullopt;
  }
  return output.substr(*start);
}

}  // namespace ikbench::command
