#include "harness/serving/llm/prompt_length.h"

#include <string_view>

#include "harness/base/text.h"

namespace ikbench::serving {
namespace {

/// Templates and tokenisers differ by this many tokens with nothing lost.
constexpr std::int64_t kPromptSlack = 16;
/// For scripts such as Chinese, which put no spaces between words.
constexpr std::int64_t kMostCharactersInAToken = 5;

std::int64_t count_words(std::string_view text) {
  std::int64_t words = 0;
  std::int64_t other_characters = 0;
  char before = ' ';
  for (const char c : text) {
    if (is_word_char(c) && (before == ' ' || before == '\n')) ++words;
    // The first byte of a character in UTF-8, but for punctuation and box drawing.
    if (static_cast<unsigned char>(c) >= 0xC2 && c != '\xE2' && !is_word_char(before))
      ++other_characters;
    before = c;
  }
  return words + (other_characters / kMostCharactersInAToken);
}

}  // namespace

std::int64_t least_tokens_in(const std::vector<Message>& messages) {
  std::int64_t tokens = 0;
  for (const Message& message : messages) {
    // Templates drop the reasoning of earlier answers.
    const std::size_t answer = message.content.rfind("</think>");
    tokens += count_words(
        std::string_view(message.content).substr(answer == std::string::npos ? 0 : answer));
  }
  return tokens;
}

bool is_prompt_cut(const Exchange& exchange, std::int64_t due, double share) {
  if (!exchange.ok() || !exchange.prompt_tokens) return false;
  // More cached tokens than all tokens show a server that counts only those that it computed.
  const std::int64_t read =
      *exchange.prompt_tokens +
      (exchange.cached_tokens > exchange.prompt_tokens ? *exchange.cached_tokens : 0);
  return due - read > kPromptSlack && static_cast<double>(read) < share * static_cast<double>(due);
}

}  // namespace ikbench::serving
