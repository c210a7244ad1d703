#pragma once

// The turns of a recorded conversation, as OpenAI's API, ShareGPT and MT-Bench write them.

#include <ikbench/units.h>

#include <optional>
#include <vector>

#include "harness/formats/row.h"
#include "harness/types/chat_message.h"

namespace ikbench::formats {

/// The keys under which a row or a turn may have the length of its reply.
inline const Names kLength{"output_tokens", "max_completion_tokens", "max_tokens",
                           "output_length", "max_output_tokens",     "max_new_tokens"};

/// What is said between two replies: by a person, or by the tools that the first reply called.
struct Turn {
  std::vector<ChatMessage> messages;
  /// The `tool_calls` of the reply before it, in the recording.
  Json recorded_calls;
  std::optional<std::int64_t> output_tokens;
  /// From the end of that reply.
  std::optional<Seconds> delay;
};

// All of these throw std::runtime_error.

ChatMessage message_in(const Row& turn);

/// OpenAI's `messages`. A closing answer is what the model should write, and is left out, unless
/// the row asks it to go on from there.
std::vector<ChatMessage> messages_in(const Json& turns, bool continues);

/// Of ShareGPT's `conversations`: the first turn by a person, after any system prompt. A turn with
/// no speaker is a person's.
std::vector<ChatMessage> opening_of(const Json::array_t& turns);

/// All the turns of such a list, from the first by a person.
std::vector<Turn> turns_in(const Json::array_t& list);
/// Splits them at the model's replies, which are left out.
std::vector<Turn> turns_in(std::vector<ChatMessage> messages);

/// A row's or a turn's `delay`, which AIPerf's files have in milliseconds.
std::optional<Seconds> delay_in(const Row& row);

/// Refuses a picture or a sound beside the text, since it would not be sent.
void refuse_attachments(const Row& row);

/// Whether its `role` or `from` is a model, a tool or the system.
bool is_spoken_by_no_person(const Row& row);

}  // namespace ikbench::formats
