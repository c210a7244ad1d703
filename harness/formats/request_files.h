#pragma once

// Files of requests for a language model. The readers throw std::runtime_error, naming the line.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace ikbench::formats {

/// For a prompt or an output.
inline constexpr std::int64_t kMostTokens = 10'000'000;

struct Prompt {
  /// Each one's role and content.
  std::vector<std::pair<std::string, std::string>> messages;
  std::optional<std::int64_t> output_tokens;
};

/// The first `most` prompts, or as many as hold 128 MiB. An object has a `prompt` or `text`,
/// OpenAI's `messages`, or ShareGPT's `conversations`, of which the first turn by a person is
/// taken.
std::vector<Prompt> read_prompts(const std::string& path, std::size_t most);

struct TraceRow {
  /// In the file's own unit.
  double time = 0;
  std::int64_t prompt_tokens = 0;
  std::int64_t output_tokens = 0;
  /// Rows whose lists start alike have prompts that start alike.
  std::vector<std::uint64_t> blocks;
};

/// The first `most` rows of a Mooncake trace, whose times must not fall.
std::vector<TraceRow> read_trace(const std::string& path, std::size_t most,
                                 std::int64_t block_tokens);

}  // namespace ikbench::formats
