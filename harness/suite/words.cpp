#include "harness/suite/words.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "harness/suite/complaints.h"

namespace ikbench::suite {
namespace {

constexpr std::array<std::string_view, 10> kShellOperators{"|", "||", "&&", "&",  ";",
                                                           "<", ">",  ">>", "2>", "2>&1"};

bool is_space(char c) {
  return c == ' ' || c == '\t' || c == '\n';
}

/// Reads the word at `at`, and leaves `at` just past it.
std::string read_word(const Node& command, std::size_t& at) {
  const std::string& text = command.text;
  std::string word;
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
      if (next != '\n') word += next;
      ++at;
    } else {
      word += c;
    }
  }
  if (quote != 0) {
    throw SuiteMistake(command, fmt::format("a {} in this command is not closed", quote),
                       "close it, or write the command as a list of arguments");
  }
  return word;
}

}  // namespace

NodePtr split_into_words(const NodePtr& command) {
  if (!command->is_scalar()) return command;
  const std::string_view text = command->text;
  Node words{.kind = Node::Kind::List, .location = command->location};
  for (std::size_t at = 0; at < text.size();) {
    if (is_space(text[at]) || text.substr(at).starts_with("\\\n")) {
      at += is_space(text[at]) ? 1 : 2;
      continue;
    }
    const std::size_t begin = at;
    Node word{.kind = Node::Kind::Scalar,
              .text = read_word(*command, at),
              .location = command->location,
              .resolved = command->resolved};
    const std::string_view written = text.substr(begin, at - begin);
    if (std::ranges::find(kShellOperators, written) != kShellOperators.end()) {
      throw SuiteMistake(
          *command,
          fmt::format("no shell runs this command, so '{}' would be an argument", written),
          "write [sh, -c, \"…\"] for a shell, or quote the argument", written);
    }
    if (command->unresolved) word.unresolved = words.items.empty() ? *command->unresolved : "";
    words.items.push_back(finish(std::move(word)));
  }
  return finish(std::move(words));
}

}  // namespace ikbench::suite
