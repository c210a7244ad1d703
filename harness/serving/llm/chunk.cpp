#include "harness/serving/llm/chunk.h"

#include <simdjson.h>

#include "harness/base/text.h"

namespace ikbench::serving {
namespace {

namespace dom = simdjson::dom;
using Maybe = simdjson::simdjson_result<dom::element>;

/// More is no count of one request's tokens.
constexpr std::int64_t kMostTokens = 1'000'000'000;

/// The result lasts until the next call.
Maybe parse(std::string_view json) {
  thread_local dom::parser parser;
  // simdjson hands an empty view's null pointer to memcpy.
  return parser.parse(json.empty() ? "" : json.data(), json.size());
}

std::string_view text_of(const Maybe& value) {
  std::string_view text;
  return value.get(text) == simdjson::SUCCESS ? text : std::string_view();
}

std::int64_t length_of(const Maybe& value) {
  dom::array array;
  return value.get(array) == simdjson::SUCCESS ? static_cast<std::int64_t>(array.size()) : 0;
}

std::optional<std::int64_t> count_of_at_least(std::int64_t least, const Maybe& value) {
  std::int64_t count = 0;
  if (value.get(count) != simdjson::SUCCESS || count < least || count > kMostTokens)
    return std::nullopt;
  return count;
}

/// Whether a part of a message has any words, however deep. Encrypted reasoning has none.
bool holds_text(dom::element part, std::string_view key = "") {
  if (dom::array items; part.get(items) == simdjson::SUCCESS) {
    for (const dom::element item : items) {
      if (holds_text(item, key)) return true;
    }
  } else if (dom::object members; part.get(members) == simdjson::SUCCESS) {
    for (const dom::key_value_pair member : members) {
      if (holds_text(member.value, member.key)) return true;
    }
  }
  std::string_view text;
  return is_text_key(key) && part.get(text) == simdjson::SUCCESS && !text.empty();
}

/// Some servers send `content` as a list of parts, and OpenRouter sends `reasoning_details`.
void read_parts(const Maybe& list, Chunk& chunk) {
  dom::array parts;
  if (list.get(parts) != simdjson::SUCCESS) return;
  for (const dom::element part : parts) {
    if (holds_text(part))
      (text_of(part["type"]) == "text" ? chunk.has_answer : chunk.has_reasoning) = true;
  }
}

void read_usage(const Maybe& usage, Chunk& chunk) {
  chunk.prompt_tokens = count_of_at_least(1, usage["prompt_tokens"]);
  chunk.output_tokens = count_of_at_least(1, usage["completion_tokens"]);
  chunk.cached_tokens = count_of_at_least(0, usage["prompt_tokens_details"]["cached_tokens"]);
  const auto reasoning =
      count_of_at_least(1, usage["completion_tokens_details"]["reasoning_tokens"]);
  if (!reasoning || !chunk.output_tokens) return;
  const std::int64_t counted = chunk.prompt_tokens.value_or(0) + *chunk.output_tokens;
  const bool is_beside = *reasoning > *chunk.output_tokens ||
                         count_of_at_least(1, usage["total_tokens"]) == counted + *reasoning;
  (is_beside ? chunk.reasoning_beside : chunk.reasoning_within) = *reasoning;
}

void read_choice(const Maybe& choice, Chunk& chunk) {
  Maybe delta = choice["delta"];
  if (!delta.is_object()) delta = choice["message"];
  chunk.has_choice = choice.is_object();
  chunk.text = text_of(delta["content"]);
  if (chunk.text.empty()) chunk.text = text_of(choice["text"]);
  chunk.has_structure = length_of(delta["tool_calls"]) > 0;
  chunk.has_answer = !chunk.text.empty() || chunk.has_structure;
  if (!chunk.has_answer) {
    chunk.reasoning = text_of(delta["reasoning"]);
    if (chunk.reasoning.empty()) chunk.reasoning = text_of(delta["reasoning_content"]);
    chunk.has_reasoning = !chunk.reasoning.empty();
    read_parts(delta["content"], chunk);
    read_parts(delta["reasoning_details"], chunk);
    chunk.has_structure = chunk.has_answer;
  }
  chunk.ids = length_of(choice["token_ids"]);
  const std::string_view reason = text_of(choice["finish_reason"]);
  chunk.finished = !reason.empty();
  chunk.hit_limit = reason == "length";
  if (reason == "abort" || reason == "error")
    chunk.error = "the server ended the stream with the reason '" + std::string(reason) + "'";
}

}  // namespace

bool is_text_key(std::string_view key) {
  return key == "text" || key == "thinking" || key == "summary" || key == "reasoning" ||
         key == "content";
}

Chunk read_chunk(std::string_view json) {
  Chunk chunk;
  const Maybe root = parse(json);
  if (!root.is_object()) {
    chunk.error = root.error() == simdjson::UTF8_ERROR
                      ? "an event is not valid UTF-8"
                      : "an event is not a JSON object: " + std::string(json);
    return chunk;
  }
  const Maybe error = root["error"];
  if (error.is_object() || !text_of(error).empty() || text_of(root["object"]) == "error") {
    chunk.error = "the server sent an error: " + message_in(json);
    return chunk;
  }
  const Maybe choice = root["choices"].at(0);
  read_choice(choice, chunk);
  if (const Maybe usage = root["usage"]; usage.is_object()) {
    read_usage(usage, chunk);
  } else if (const Maybe own = choice["usage"]; own.is_object()) {
    read_usage(own, chunk);
  }
  if (!chunk.cached_tokens) chunk.cached_tokens = count_of_at_least(0, root["timings"]["cache_n"]);
  return chunk;
}

std::string message_in(std::string_view body) {
  const Maybe root = parse(body);
  for (const Maybe& place :
       {root["error"]["message"], root["error"], root["message"], root["detail"]}) {
    if (const std::string_view message = text_of(place); !message.empty())
      return std::string(message);
  }
  return std::string(trim(body));
}

}  // namespace ikbench::serving
