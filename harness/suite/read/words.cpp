#include "harness/suite/read/words.h"

#include <fmt/format.h>

#include <optional>

#include "harness/base/regex.h"
#include "harness/base/text.h"
#include "harness/suite/yaml/diagnostics.h"

namespace ikbench::suite {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::string_view kOperatorSigns = "|&;<>";

struct Word {
  std::string text;
  /// The same with '_' for each character that was quoted or escaped.
  std::string bare;

  void add(char c, bool quoted) {
    text += c;
    bare += quoted ? '_' : c;
  }
};

bool is_space(char c) {
  return c == ' ' || c == '\t' || c == '\n';
}

/// Reads the word at `at`, and leaves `at` just past it.
Word read_word(const Node& command, std::size_t& at) {
  const std::string& text = command.text;
  Word word;
  char quote = 0;
  for (; at < text.size() && (quote != 0 || !is_space(text[at])); ++at) {
    const char c = text[at];
    const char next = text[at + 1];
    if (c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else if (c == '\\' && next != '\0' &&
               (quote == 0 || (quote == '"' && (next == '"' || next == '\\')))) {
      if (next != '\n') word.add(next, true);
      ++at;
    } else {
      word.add(c, quote != 0);
    }
  }
  if (quote != 0) {
    throw SuiteMistake(command, fmt::format("a {} in this command is not closed", quote),
                       "close it, or write the command as a list of arguments");
  }
  return word;
}

bool starts_with_assignment(std::string_view text) {
  static const Regex assignment(R"(^[\w.-]+=)");
  return assignment.is_in(text);
}

/// The first thing in a word that was meant for a shell. Signs that join the parts of an argument
/// are not: those of `/page?a&b`, `a=1;b=2`, `--filter=(a|b)` and `BM_Sort<int>/8`.
std::optional<std::string_view> find_shell_syntax(std::string_view bare) {
  const std::size_t query = bare.find('?');
  const std::size_t assignment = bare.find('=');
  const std::size_t last_round = bare.rfind(')');
  const std::size_t last_angle = bare.rfind('>');
  // In `sort<in>out` the brackets are two redirections.
  const bool has_template =
      last_angle != kNone && (last_angle + 1 == bare.size() || !is_word_char(bare[last_angle + 1]));
  std::size_t groups = 0;
  std::size_t templates = 0;
  for (std::size_t at = 0; at < bare.size(); ++at) {
    const char c = bare[at];
    const std::string_view rest = bare.substr(at + 1);
    if (c == '`') return "`";
    if (c == '$' && rest.starts_with('(')) return "$(";
    if (c == '(' && last_round != kNone && at < last_round) ++groups;
    if (c == ')' && groups > 0) --groups;
    if (kOperatorSigns.find(c) == kNone) continue;
    if (c == '<' && has_template && at > 0 && at < last_angle && is_word_char(bare[at - 1])) {
      ++templates;
      continue;
    }
    if (c == '>' && templates > 0) {
      --templates;
      continue;
    }
    const std::string_view signs = bare.substr(at, bare.find_first_not_of(kOperatorSigns, at) - at);
    const bool joins = (c == '|' && groups > 0) || (c == '&' && query < at) ||
                       ((c == '&' || c == ';') && assignment < at && starts_with_assignment(rest));
    if (!joins || signs.size() > 1 || rest.empty()) return signs.substr(0, 3);
  }
  return std::nullopt;
}

/// An option or a number, with which no command starts.
bool is_plainly_an_argument(std::string_view word) {
  return word.starts_with('-') || word.find_first_not_of("0123456789.") == kNone;
}

}  // namespace

NodePtr split_into_words(const NodePtr& command) {
  if (!command->is_scalar()) return command;
  const std::string_view text = command->text;
  Node words{.kind = Node::Kind::List, .location = command->location};
  // Where the line starts, until it has had a word.
  std::size_t line = 0;
  std::size_t first_indent = 0;
  for (std::size_t at = 0; at < text.size();) {
    if (is_space(text[at]) || text.substr(at).starts_with("\\\n")) {
      if (text[at] == '\n') line = at + 1;
      at += is_space(text[at]) ? 1 : 2;
      continue;
    }
    const std::size_t begin = at;
    Word read = read_word(*command, at);
    if (words.items.empty()) {
      first_indent = begin - line;
    } else if (line != kNone && begin - line <= first_indent &&
               !is_plainly_an_argument(read.text)) {
      throw SuiteMistake(
          *command,
          "no shell runs this command, so its later lines would be arguments of the first",
          "write [sh, -c, \"first && second\"] for a shell; to wrap one command, indent its later "
          "lines or end each line with \\");
    }
    line = kNone;
    if (const auto signs = find_shell_syntax(read.bare)) {
      throw SuiteMistake(
          *command, fmt::format("no shell runs this command, so '{}' would be an argument", *signs),
          "write [sh, -c, \"…\"] for a shell, or quote the argument", *signs);
    }
    Node word{.kind = Node::Kind::Scalar,
              .text = std::move(read.text),
              .location = command->location,
              .resolved = command->resolved};
    if (command->unresolved) word.unresolved = words.items.empty() ? *command->unresolved : "";
    words.items.push_back(finish(std::move(word)));
  }
  return finish(std::move(words));
}

}  // namespace ikbench::suite
