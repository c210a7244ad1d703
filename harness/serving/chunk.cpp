#include "harness/serving/chunk.h"

#include <simdjson.h>

#include "harness/core/text.h"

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

void read_choice(const Maybe& choice, Chunk& chunk) {
  const Maybe delta = choice["delta"];
  chunk.has_choice = choice.is_object();
  chunk.has_answer = !text_of(delta["content"]).empty() || !text_of(choice["text"]).empty() ||
                     length_of(delta["tool_calls"]) > 0;
  chunk.has_reasoning = !chunk.has_answer && (!text_of(delta["reasoning"]).empty() ||
                                              !text_of(delta["reasoning_content"]).empty());
  chunk.ids = length_of(choice["token_ids"]);
  const std::string_view reason = text_of(choice["finish_reason"]);
  chunk.finished = !reason.empty();
  if (reason == "abort" || reason == "error")
    chunk.error = "the server ended the stream with the reason '" + std::string(reason) + "'";
}

}  // namespace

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
  read_choice(root["choices"].at(0), chunk);
  if (const Maybe usage = root["usage"]; usage.is_object()) {
    chunk.prompt_tokens = count_of_at_least(1, usage["prompt_tokens"]);
    chunk.output_tokens = count_of_at_least(1, usage["completion_tokens"]);
    chunk.cached_tokens = count_of_at_least(0, usage["prompt_tokens_details"]["cached_tokens"]);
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
