#include "harness/formats/request_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <stdexcept>

#include "harness/core/json.h"
#include "harness/core/text.h"
#include "harness/formats/json_records.h"

namespace ikbench::formats {
namespace {

constexpr std::size_t kMostBytes = 128 << 20;

/// In any letter case, since an optional key that went unseen would change the load in silence.
const Value& member(const Value& record, std::string_view key) {
  if (const Value* exact = record.find(key)) return *exact;
  if (record.is_map()) {
    for (const auto& [name, value] : record.map()) {
      if (name.size() == key.size() && to_lower(name) == key) return value;
    }
  }
  return record[key];
}

std::int64_t tokens_under(const Value& record, const char* key, std::int64_t least = 1) {
  // pandas writes 128.0 throughout a column that has a gap.
  const double count = member(record, key).number_or_none().value_or(-1);
  if (count == std::floor(count) && count >= static_cast<double>(least) && count <= kMostTokens)
    return static_cast<std::int64_t>(count);
  throw std::runtime_error(
      fmt::format("`{}` must be a whole number from {} to {}", key, least, kMostTokens));
}

/// Under either of two spellings.
const std::string& text_under(const Value& record, const char* key, const char* other) {
  const Value& value = member(record, member(record, key).is_null() ? other : key);
  if (!value.is_text())
    throw std::runtime_error(fmt::format("`{}` or `{}` must be text", key, other));
  return value.text();
}

/// The first turn by a person, if there is one.
const std::string* first_question_in(const Value::List& turns) {
  constexpr std::array<std::string_view, 10> kMachines{
      "assistant", "bard",  "bing",        "chatgpt", "function_call",
      "gpt",       "model", "observation", "system",  "tool"};
  std::optional<std::string> stranger;
  for (const Value& turn : turns) {
    const std::string speaker = to_lower(trim(text_under(turn, "from", "role")));
    if (speaker == "human" || speaker == "user") return &text_under(turn, "value", "content");
    if (!stranger && std::ranges::find(kMachines, speaker) == kMachines.end()) stranger = speaker;
  }
  if (!stranger) return nullptr;
  throw std::runtime_error(
      fmt::format("the speaker '{}' is not known; call a person `human` or `user`",
                  printable(shorten(*stranger, 40))));
}

/// A chat template may leave out a turn whose role is "User".
std::string role_in(const Value& turn) {
  const std::string& role = text_under(turn, "role", "from");
  const std::string lower = to_lower(trim(role));
  return lower == "user" || lower == "assistant" || lower == "system" ? lower : role;
}

/// It has no messages if it is a conversation in which no person speaks.
Prompt prompt_in(const Value& record) {
  Prompt prompt;
  for (const char* key : {"output_tokens", "max_tokens", "output_length"}) {
    if (!prompt.output_tokens && !member(record, key).is_null())
      prompt.output_tokens = tokens_under(record, key);
  }
  if (const Value& turns = member(record, "conversations"); turns.is_list()) {
    if (const std::string* question = first_question_in(turns.list()))
      prompt.messages.emplace_back("user", *question);
  } else if (const Value& messages = member(record, "messages"); messages.is_list()) {
    for (const Value& turn : messages.list())
      prompt.messages.emplace_back(role_in(turn), text_under(turn, "content", "value"));
    if (prompt.messages.empty()) throw std::runtime_error("`messages` is empty");
  } else if (!member(record, "prompt").is_null() || !member(record, "text").is_null()) {
    prompt.messages.emplace_back("user", text_under(record, "prompt", "text"));
  } else {
    throw std::runtime_error("this has no `prompt`, and no list of `messages` or `conversations`");
  }
  return prompt;
}

TraceRow row_in(const Value& record, std::int64_t block_tokens) {
  const Value& time = member(record, "timestamp");
  if (!time.is_number()) throw std::runtime_error("`timestamp` must be a number");
  TraceRow row{time.number(), tokens_under(record, "input_length"),
               std::max<std::int64_t>(tokens_under(record, "output_length", 0), 1)};
  const Value& ids = member(record, "hash_ids");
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
