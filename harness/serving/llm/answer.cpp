#include "harness/serving/llm/answer.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "harness/base/json.h"
#include "harness/base/lists.h"

namespace ikbench::serving {
namespace {

constexpr std::size_t kMostCalls = 128;

std::string string_or_empty(const Json& value) {
  return value.is_string() ? as_text(value) : "";
}

bool is_json_object(const std::string& text) {
  return Json::parse(text, nullptr, false).is_object();
}

}  // namespace

void Answer::take(const Chunk& chunk, std::string_view event) {
  text_ += chunk.text;
  reasoning_ += chunk.reasoning;
  bytes_ += chunk.has_structure ? event.size() : chunk.text.size() + chunk.reasoning.size();
  if (!chunk.has_structure) return;
  const Json root = parse_json(event);
  const Json& choice = as_list(root, "choices").at(0);
  const Json& delta = lookup(choice, lookup(choice, "delta").is_object() ? "delta" : "message");
  for (const Json& part : items_of(lookup(delta, "content"))) {
    if (lookup(part, "type") == "text") text_ += string_or_empty(lookup(part, "text"));
  }
  for (const Json& piece : items_of(lookup(delta, "tool_calls"))) take_call(piece);
}

void Answer::take_call(const Json& piece) {
  const std::string id = string_or_empty(lookup(piece, "id"));
  const Json& index = lookup(piece, "index");
  // Some servers give every call the index 0, or none, and tell them apart by id alone.
  const bool has_other_id = !id.empty() && find_in(calls_, id, &Call::id) == nullptr;
  const bool is_new =
      calls_.empty() || has_other_id || (index.is_number() && index >= calls_.size() && id.empty());
  if (is_new && calls_.size() == kMostCalls)
    throw std::runtime_error("a reply is past the limit of 128 tool calls");
  if (is_new) calls_.push_back({id});
  const bool is_placed = !is_new && index.is_number_integer() && index > 0 && index < calls_.size();
  Call& call = is_placed ? calls_[index.get<std::size_t>()] : calls_.back();
  if (call.name.empty()) call.name = string_or_empty(lookup(piece, "function", "name"));
  const Json& arguments = lookup(piece, "function", "arguments");
  call.arguments += arguments.is_object() ? compact_json(arguments) : string_or_empty(arguments);
}

Json Answer::whole_calls(std::size_t place) const {
  Json calls;
  for (const Call& call : calls_) {
    const std::string arguments = call.arguments.empty() ? "{}" : call.arguments;
    if (call.name.empty() || !is_json_object(arguments)) return {};
    // Mistral's templates want nine letters or digits.
    const std::string id =
        call.id.empty() ? fmt::format("c{:05}{:03}", place % 100000, calls.size()) : call.id;
    calls.push_back(Json{{"id", id},
                         {"type", "function"},
                         {"function", Json{{"name", call.name}, {"arguments", arguments}}}});
  }
  return calls;
}

void Answer::add_to(std::vector<Message>& history, std::vector<Message> next,
                    const Json& recorded_calls) const {
  const Json own_calls = whole_calls(history.size());
  Message reply{"assistant", text_};
  if (own_calls.is_null()) {
    for (const Call& call : calls_) reply.content += call.name + call.arguments;
    if (reply.content.empty()) reply.content = reasoning_;
  }
  const auto rest =
      std::ranges::find_if(next, [](const Message& each) { return each.role != "tool"; });
  std::vector<Message> results(next.begin(), rest);
  if (!own_calls.is_null()) {
    reply.further["tool_calls"] = own_calls;
    results.resize(own_calls.size(), {"tool", "{}"});
    for (std::size_t i = 0; i < results.size(); ++i)
      results[i].further =
          overlay(results[i].further.is_null() ? Json::object() : results[i].further,
                  Json{{"tool_call_id", lookup(own_calls.at(i), "id")}});
  } else if (!results.empty() && !recorded_calls.is_null()) {
    reply.further["tool_calls"] = recorded_calls;
  }
  history.push_back(std::move(reply));
  append(history, std::move(results));
  std::move(rest, next.end(), std::back_inserter(history));
}

}  // namespace ikbench::serving
