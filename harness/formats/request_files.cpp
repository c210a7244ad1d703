#include "harness/formats/request_files.h"

#include <fmt/format.h>

#include <functional>
#include <stdexcept>

#include "harness/core/json.h"
#include "harness/formats/json_records.h"

namespace ikbench::formats {
namespace {

constexpr std::size_t kMostBytes = 128 << 20;

std::int64_t tokens_under(const Value& record, const char* key, std::int64_t least = 1) {
  const Value& count = record[key];
  if (count.type() == Value::Type::Integer && count.integer() >= least &&
      count.integer() <= kMostTokens) {
    return count.integer();
  }
  throw std::runtime_error(
      fmt::format("`{}` must be a whole number from {} to {}", key, least, kMostTokens));
}

/// Under either of two spellings.
const std::string& text_under(const Value& record, const char* key, const char* other) {
  const Value& value = record.find(key) != nullptr ? record[key] : record[other];
  if (!value.is_text())
    throw std::runtime_error(fmt::format("`{}` or `{}` must be text", key, other));
  return value.text();
}

/// It has no messages if it is a conversation in which no person speaks.
Prompt prompt_in(const Value& record) {
  Prompt prompt;
  for (const char* key : {"output_tokens", "max_tokens", "output_length"}) {
    if (!prompt.output_tokens && !record[key].is_null())
      prompt.output_tokens = tokens_under(record, key);
  }
  if (record["conversations"].is_list()) {
    for (const Value& turn : record["conversations"].list()) {
      const std::string& speaker = text_under(turn, "from", "role");
      if (speaker != "human" && speaker != "user") continue;
      prompt.messages.emplace_back("user", text_under(turn, "value", "content"));
      break;
    }
  } else if (record["messages"].is_list()) {
    for (const Value& turn : record["messages"].list())
      prompt.messages.emplace_back(text_under(turn, "role", "from"),
                                   text_under(turn, "content", "value"));
    if (prompt.messages.empty()) throw std::runtime_error("`messages` is empty");
  } else if (record.find("prompt") != nullptr || record.find("text") != nullptr) {
    prompt.messages.emplace_back("user", text_under(record, "prompt", "text"));
  } else {
    throw std::runtime_error("this has no `prompt`, and no list of `messages` or `conversations`");
  }
  return prompt;
}

TraceRow row_in(const Value& record, std::int64_t block_tokens) {
  if (!record["timestamp"].is_number()) throw std::runtime_error("`timestamp` must be a number");
  TraceRow row{record["timestamp"].number(), tokens_under(record, "input_length"),
               std::max<std::int64_t>(tokens_under(record, "output_length", 0), 1)};
  const Value& ids = record["hash_ids"];
  if (ids.is_null()) return row;
  if (!ids.is_list()) throw std::runtime_error("`hash_ids` must be a list");
  // By their digits, since an id may need all of 64 bits.
  for (const Value& id : ids.list())
    row.blocks.push_back(std::hash<std::string>()(canonical_json(id)));
  const std::int64_t blocks = (row.prompt_tokens + block_tokens - 1) / block_tokens;
  if (std::ssize(row.blocks) > blocks ||
      (!row.blocks.empty() && std::ssize(row.blocks) < blocks - 1)) {
    throw std::runtime_error(
        fmt::format("{} tokens in blocks of {} need {} `hash_ids`, not {}; check `trace_block`",
                    row.prompt_tokens, block_tokens, blocks, row.blocks.size()));
  }
  return row;
}

}  // namespace

std::vector<Prompt> read_prompts(const std::string& path, std::size_t most) {
  std::vector<Prompt> prompts;
  std::size_t bytes = 0;
  read_json_records(path, [&](const Value& record) {
    Prompt prompt = prompt_in(record);
    for (const auto& message : prompt.messages)
      bytes += sizeof message + message.first.size() + message.second.size();
    if (!prompt.messages.empty()) prompts.push_back(std::move(prompt));
    return prompts.size() < most && bytes < kMostBytes;
  });
  if (prompts.empty()) throw std::runtime_error(path + " holds no prompt");
  return prompts;
}

std::vector<TraceRow> read_trace(const std::string& path, std::size_t most,
                                 std::int64_t block_tokens) {
  std::vector<TraceRow> rows;
  std::size_t bytes = 0;
  read_json_records(path, [&](const Value& record) {
    TraceRow row = row_in(record, block_tokens);
    if (!rows.empty() && row.time < rows.back().time)
      throw std::runtime_error("`timestamp` is earlier than the one before; sort the trace");
    bytes += row.blocks.size() * sizeof(std::uint64_t);
    if (bytes > kMostBytes)
      throw std::runtime_error("`hash_ids` are past the limit of 128 MiB; set `requests`");
    rows.push_back(std::move(row));
    return rows.size() < most;
  });
  if (rows.empty()) throw std::runtime_error(path + " holds no request");
  return rows;
}

}  // namespace ikbench::formats
