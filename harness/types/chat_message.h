#pragma once

#include <ikbench/json.h>

#include <string>

namespace ikbench {

/// One turn of a conversation with a language model.
struct ChatMessage {
  std::string role;
  /// Where the turn has a list of parts, the text of those parts.
  std::string content;
  /// Null, or a map of what else is sent as it was written: `tool_calls`, `tool_call_id`, or a
  /// `content` that is null or a list of parts.
  Json further;
};

}  // namespace ikbench
