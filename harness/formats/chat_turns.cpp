#include "harness/formats/chat_turns.h"

#include <fmt/format.h>

#include <stdexcept>

#include "harness/base/json.h"
#include "harness/base/text.h"

namespace ikbench::formats {
namespace {

const Names kSpeaker{"role", "from"};
const Names kSpokenWords{"content", "value", "text"};
const Names kPeople{"human", "user"};
const Names kModels{"assistant", "bard", "bing", "chatgpt", "gpt", "model"};
const Names kTools{"observation", "tool"};

/// A chat template may leave out a turn whose role is "User".
std::string role_in(const Row& turn) {
  const std::string& role = turn.text(kSpeaker);
  if (is_same_name(role, "human")) return "user";
  if (is_same_name(role, "gpt")) return "assistant";
  return is_among(role, {"user", "assistant", "system", "tool", "developer"}) ? to_lower(trim(role))
                                                                              : role;
}

[[noreturn]] void refuse_speaker(const std::string& speaker) {
  throw std::runtime_error(
      fmt::format("the speaker '{}' is not known; call a person `human` or `user`",
                  printable(shorten(speaker, 40))));
}

/// ShareGPT's `function_call` is the JSON of one call, or of a list of them, with no ids.
Json calls_in(const Row& turn, std::size_t place) {
  const Json written = turn.structure(kSpokenWords);
  Json calls = Json::array();
  for (const Json& call : written.is_array() ? as_list(written) : Json::array_t{written}) {
    const Json& arguments = lookup(call, "arguments");
    calls.push_back(
        Json{{"id", fmt::format("r{:05}{:03}", place % 100000, calls.size() % 1000)},
             {"type", "function"},
             {"function", Json{{"name", as_text(call, "name")},
                               {"arguments", arguments.is_string() ? as_text(arguments)
                                             : arguments.is_null() ? "{}"
                                                                   : compact_json(arguments)}}}});
  }
  return calls;
}

ChatMessage spoken_in(const Row& turn, std::size_t place) {
  const std::string& speaker = turn.text(kSpeaker);
  if (is_same_name(speaker, "function_call"))
    return {"assistant", "", Json{{"tool_calls", calls_in(turn, place)}}};
  ChatMessage message = message_in(turn);
  if (is_among(speaker, kModels)) message.role = "assistant";
  if (is_among(speaker, kTools)) message.role = "tool";
  if (!is_among(message.role, {"user", "assistant", "tool", "system", "developer"}))
    refuse_speaker(speaker);
  return message;
}

/// Gives each recorded call a result that names it, as servers demand.
void match_results(Turn& turn) {
  const Json::array_t& calls = items_of(turn.recorded_calls);
  for (std::size_t i = 0; turn.messages.front().role == "tool" && i < calls.size(); ++i) {
    if (i == turn.messages.size() || turn.messages[i].role != "tool")
      turn.messages.insert(turn.messages.begin() + static_cast<std::ptrdiff_t>(i), {"tool", "{}"});
    if (lookup(turn.messages[i].further, "tool_call_id").is_null())
      turn.messages[i].further["tool_call_id"] = lookup(calls[i], "id");
  }
}

}  // namespace

ChatMessage message_in(const Row& turn) {
  ChatMessage message{role_in(turn)};
  for (const char* key : {"name", "tool_calls", "tool_call_id", "function_call", "prefix"}) {
    if (turn.has({key})) message.further[key] = turn.value({key});
  }
  const Json& content = turn.value(kSpokenWords);
  if (content.is_array() || (content.is_null() && turn.has({"tool_calls", "function_call"}))) {
    for (const Json& part : items_of(content))
      message.content += lookup(part, "text").is_string() ? as_text(part, "text") + "\n" : "";
    message.further["content"] = content;
  } else {
    message.content = turn.text(kSpokenWords);
  }
  return message;
}

std::vector<ChatMessage> messages_in(const Json& turns, bool continues) {
  if (items_of(turns).empty()) throw std::runtime_error("`messages` is empty");
  auto messages = list_of(as_list(turns), [](const Json& turn) { return message_in(Row(turn)); });
  if (continues || lookup(messages.back().further, "prefix") == true) return messages;
  while (!messages.empty() && messages.back().role == "assistant") messages.pop_back();
  if (!messages.empty() && as_list(turns).size() > messages.size() &&
      messages.back().role == "system")
    messages.clear();
  return messages;
}

std::vector<ChatMessage> opening_of(const Json::array_t& turns) {
  std::vector<ChatMessage> messages;
  std::optional<std::string> stranger;
  for (const Json& each : turns) {
    const Row turn(each);
    const std::string speaker = turn.has(kSpeaker) ? turn.text(kSpeaker) : "user";
    if (is_among(speaker, kPeople)) {
      messages.push_back({"user", each.is_string() ? as_text(each) : turn.text(kSpokenWords)});
      return messages;
    }
    if (&each == turns.data() && is_same_name(speaker, "system"))
      messages.push_back({"system", turn.text(kSpokenWords)});
    if (!stranger && !is_among(speaker, kModels) && !is_among(speaker, kTools) &&
        !is_among(speaker, {"function_call", "system"}))
      stranger = speaker;
  }
  if (stranger) refuse_speaker(*stranger);
  return {};
}

std::vector<Turn> turns_in(const Json::array_t& list) {
  const auto is_reply = [](const Json& each) {
    return Row(each).has(kSpeaker) && !is_among(Row(each).text(kSpeaker), kPeople);
  };
  if (std::ranges::any_of(list, is_reply)) {
    std::vector<ChatMessage> messages;
    for (const Json& each : list) messages.push_back(spoken_in(Row(each), messages.size()));
    return turns_in(std::move(messages));
  }
  // MT-Bench and AIPerf list only what the person says.
  return list_of(list, [](const Json& each) {
    const Row row(each);
    refuse_attachments(row);
    return Turn{
        .messages = {{"user", each.is_string() ? as_text(each) : row.text(kSpokenWords)}},
        .output_tokens = row.has(kLength) ? std::optional(row.tokens(kLength)) : std::nullopt,
        .delay = delay_in(row)};
  });
}

std::vector<Turn> turns_in(std::vector<ChatMessage> messages) {
  std::vector<Turn> turns(1);
  bool has_person = false;
  for (ChatMessage& message : messages) {
    has_person = has_person || message.role == "user";
    if (message.role != "assistant") {
      if (has_person || message.role != "tool") turns.back().messages.push_back(std::move(message));
    } else if (has_person) {
      if (!turns.back().messages.empty()) turns.emplace_back();
      turns.back().recorded_calls = lookup(message.further, "tool_calls");
    }
  }
  if (turns.back().messages.empty() || !has_person) turns.pop_back();
  for (Turn& turn : turns) match_results(turn);
  return turns;
}

bool is_spoken_by_no_person(const Row& row) {
  if (!row.value(kSpeaker).is_string()) return false;
  const std::string& speaker = row.text(kSpeaker);
  return is_among(speaker, kModels) || is_among(speaker, kTools) || is_same_name(speaker, "system");
}

std::optional<Seconds> delay_in(const Row& row) {
  constexpr double kLongest = 24 * 3600e3;
  if (!row.has_filled({"delay"})) return std::nullopt;
  const double delay = row.number({"delay"}).value_or(-1);
  if (delay >= 0 && delay <= kLongest) return Seconds(delay / 1e3);
  throw std::runtime_error("`delay` must be a number of milliseconds, up to a day's");
}

void refuse_attachments(const Row& row) {
  for (const char* name : {"image", "images", "image_1", "image_url", "image_path", "image_files",
                           "audio", "audios", "audio_path", "video", "videos", "video_path"}) {
    const Json& attachment = row.value({name});
    if (attachment.is_null() || (attachment.is_string() && as_text(attachment).empty()) ||
        attachment == Json::array() || attachment == false)
      continue;
    throw std::runtime_error(fmt::format(
        "`{}` would not be sent; remove it, or make it a part of a message's `content`, as "
        "OpenAI's API has it",
        name));
  }
}

}  // namespace ikbench::formats
