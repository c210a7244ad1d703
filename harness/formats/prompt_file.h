#pragma once

// Prompts for a language model, in the shapes that data sets have.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/formats/chat_turns.h"
#include "harness/formats/row.h"
#include "harness/types/chat_message.h"

namespace ikbench::formats {

struct Prompt {
  std::vector<ChatMessage> messages;
  std::optional<std::int64_t> output_tokens;
  /// Null, or a map of the request's further fields, such as `tools`.
  Json fields;
  /// Empty if the row names none.
  std::string model;
  /// The rest of its conversation, if that was asked for.
  std::vector<Turn> later;
};

struct PromptFile {
  std::vector<Prompt> prompts;
  /// What the file has and the requests will not, as sentences for the result.
  std::vector<std::string> notes;
};

/// The first `most` prompts, or as many as hold 128 MiB. With `by_turns`, each is the first turn of
/// a conversation, and rows with one `session_id` make one. Throws std::runtime_error, naming the
/// line.
PromptFile read_prompts(const std::string& path, std::size_t most, bool by_turns = false);

/// The keys under which a row may have its question.
const Names& question_names();

/// A row's `choices` or `options`, if it is a multiple-choice question.
struct Choice {
  std::string label;
  std::string text;
};
std::vector<Choice> choices_in(const Row& row);

/// The request for a row's question, with its `input` or `context`, and its choices as A, B and so
/// on.
Prompt question_prompt(const Row& row);

}  // namespace ikbench::formats
