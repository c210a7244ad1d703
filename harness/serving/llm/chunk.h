#pragma once

// One event of a chat or completions stream, or a whole reply.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ikbench::serving {

struct Chunk {
  bool has_choice = false;
  /// Neither is set by a chunk that only names the role.
  bool has_answer = false;
  bool has_reasoning = false;
  bool finished = false;
  /// It finished because it had as many tokens as were asked for.
  bool hit_limit = false;
  /// Its answer and its reasoning, where those are plain text. They last until the next chunk is
  /// read.
  std::string_view text;
  std::string_view reasoning;
  /// Its answer has tool calls, or is a list of parts.
  bool has_structure = false;
  /// How many token ids it lists.
  std::int64_t ids = 0;
  // The usage so far. Some servers send zeros until the end, which are left out here.
  std::optional<std::int64_t> prompt_tokens;
  std::optional<std::int64_t> output_tokens;
  std::optional<std::int64_t> cached_tokens;
  /// The reasoning tokens that `output_tokens` takes in, and those that it leaves out.
  std::int64_t reasoning_within = 0;
  std::int64_t reasoning_beside = 0;
  /// The server's, or why the event cannot be read.
  std::optional<std::string> error;
};

/// Whether a part of a message keeps words under this key, and not an id or a signature.
bool is_text_key(std::string_view key);

Chunk read_chunk(std::string_view json);

/// The message in an error's body, in any server's shape, or else the body.
std::string message_in(std::string_view body);

}  // namespace ikbench::serving
