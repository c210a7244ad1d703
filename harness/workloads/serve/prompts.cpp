#include "harness/workloads/serve/prompts.h"

#include <algorithm>

#include "harness/serving/llm/prompt_length.h"
#include "harness/workloads/serve/parameters.h"
#include "harness/workloads/serve/symptoms.h"

namespace ikbench::serve {
namespace {

using serving::seed_for;

/// So many random words tell a prompt from all others.
constexpr std::int64_t kUniqueWords = 4;
/// What a chat template may say about tools before it lists the first.
constexpr std::int64_t kToolPreamble = 256;

/// What is drawn for one request.
enum Draw : std::uint8_t { PromptLength, ReplyLength, Thought, Turns };

Seeds seeds_of(Seeds load, std::size_t conversation, std::size_t turn) {
  return {seed_for(seed_for(load.shape, conversation), turn),
          seed_for(seed_for(load.words, conversation), turn)};
}

void prepend(const std::string& text, ChatMessage& message) {
  message.content.insert(0, text);
  Json parts = lookup(message.further, "content");
  if (find_member(message.further, "content") == nullptr) return;
  if (parts.is_array()) {
    as_list(parts).insert(as_list(parts).begin(), Json{{"type", "text"}, {"text", text}});
  } else {
    parts = text;
  }
  message.further["content"] = std::move(parts);
}

/// Many chat templates put the tools before the first message, where they would be cached.
void prepend_to_tools(const std::string& text, Json& fields) {
  Json tools = lookup(fields, "tools");
  if (items_of(tools).empty() || !lookup(as_list(tools).front(), "function").is_object()) return;
  Json function = lookup(as_list(tools).front(), "function");
  function["description"] = text + optional_text(function, "description").value_or("");
  as_list(tools).front()["function"] = std::move(function);
  fields["tools"] = std::move(tools);
}

}  // namespace

TurnCounts::TurnCounts(const Parameters& parameters, const RequestFiles& files,
                       std::uint64_t shape_seed)
    : files_(files),
      turns_(parameters[param::turns] == "all" ? Json(kMostTurns) : parameters[param::turns], 1,
             kMostTurns),
      seed_(shape_seed) {}

std::size_t TurnCounts::operator()(std::size_t conversation) const {
  const auto drawn = static_cast<std::size_t>(
      turns_.draw_whole(seed_for(seeds_of({seed_}, conversation, 0).shape, Turns)));
  const auto within = [&](const auto& rows) {
    return std::min(drawn, 1 + rows[conversation % rows.size()].later.size());
  };
  if (!files_.trace.empty()) return within(files_.trace);
  return files_.prompts.empty() ? drawn : within(files_.prompts);
}

std::size_t TurnCounts::conversations_for(std::size_t requests) const {
  if (turns_.is_fixed() && turns_.typical() == 1) return requests;
  std::size_t count = 0;
  for (std::size_t made = 0; made < requests; ++count) made += (*this)(count);
  return count;
}

Prompts::Prompts(const Parameters& parameters, const RequestFiles& files,
                 serving::Calibration calibration, bool uses_row_models, std::uint64_t seed)
    : parameters_(parameters),
      files_(files),
      calibration_(std::move(calibration)),
      uses_row_models_(uses_row_models),
      shared_seed_(seed),
      shared_tokens_(parameters[param::shared_prefix]),
      prompt_tokens_(lengths_of(parameters[param::prompt_tokens])),
      output_tokens_(lengths_of(parameters[param::output_tokens])),
      think_time_(parameters[param::think_time], 0, kLongestThought),
      is_as_is_(parameters[param::cache] == "as_is"),
      has_tools_(std::ranges::any_of(files.prompts, [](const formats::Prompt& prompt) {
        return find_member(prompt.fields, "tools") != nullptr;
      })) {
  calibration_.text.append(opening_, shared_tokens_, shared_seed_);
}

std::int64_t Prompts::least_unique() const {
  return kUniqueWords * calibration_.text.dearest_word();
}

std::int64_t Prompts::most_cached() const {
  return calibration_.overhead + shared_tokens_ + least_unique() + (has_tools_ ? kToolPreamble : 0);
}

serving::Script Prompts::for_load(Seeds seeds) const {
  return {
      [this, seeds](std::size_t conversation) { return open(conversation, seeds); },
      TurnCounts(parameters_, files_, seeds.shape),
      [this, seeds](serving::Ask& ask, const serving::Exchange& last,
                    const serving::Answer& answer) { return follow(ask, last, answer, seeds); }};
}

serving::Script Prompts::for_warmup(Seeds seeds) const {
  if (files_.trace.empty() && !is_as_is_) return {for_load(seeds).open};
  return {[this, seeds](std::size_t index) { return synthetic(seeds_of(seeds, index, 0)); }};
}

serving::Ask Prompts::open(std::size_t conversation, Seeds seeds) const {
  const Seeds own = seeds_of(seeds, conversation, 0);
  if (!files_.prompts.empty())
    return from_file(files_.prompts[conversation % files_.prompts.size()], own);
  if (files_.trace.empty()) return synthetic(own);
  const formats::TraceRow& row = files_.trace[conversation];
  std::string text = serving::kOpening;
  // The template's tokens come out of the last block, so that the earlier ones stay alike.
  append_text_of(row, std::max(row.prompt_tokens - calibration_.overhead, std::int64_t{1}), own,
                 text);
  return {.messages = {{"user", std::move(text)}},
          .output_tokens = row.output_tokens,
          .prompt_tokens = row.prompt_tokens,
          .model = uses_row_models_ ? row.model : ""};
}

Seconds Prompts::follow(serving::Ask& ask, const serving::Exchange& last,
                        const serving::Answer& answer, Seeds seeds) const {
  const Seeds own = seeds_of(seeds, last.conversation, last.turn + 1);
  formats::Turn turn;
  std::int64_t new_tokens = 0;
  Seconds earliest{0};
  if (!files_.prompts.empty()) {
    turn = files_.prompts[last.conversation % files_.prompts.size()].later[last.turn];
    new_tokens = serving::least_tokens_in(turn.messages);
  } else {
    std::string text;
    if (files_.trace.empty()) {
      new_tokens = prompt_tokens_.draw_whole(seed_for(own.shape, PromptLength));
      calibration_.text.append(text, new_tokens, own.words);
    } else {
      const formats::TraceRow& row = files_.trace[last.conversation].later[last.turn];
      const double speed = parameters_[param::trace_speed];
      new_tokens = row.prompt_tokens;
      append_text_of(row, new_tokens, own, text);
      turn.output_tokens = row.output_tokens;
      if (row.delay) turn.delay = *row.delay / speed;
      if (row.time && !files_.times.empty()) earliest = *row.time / speed;
    }
    turn.messages = {{"user", text.empty() ? serving::kOpening : text.substr(1)}};
  }
  const std::size_t reply = ask.messages.size();
  answer.add_to(ask.messages, std::move(turn.messages), turn.recorded_calls);
  ask.least_prompt_tokens =
      prompt_due(last) + serving::least_tokens_in({ask.messages[reply]}) + new_tokens;
  ask.prompt_tokens.reset();
  ask.most_cached_tokens.reset();
  ask.seen_tokens = last.prompt_tokens.value_or(0) + last.output_tokens - last.hidden_tokens;
  ask.output_tokens =
      turn.output_tokens.value_or(output_tokens_.draw_whole(seed_for(own.shape, ReplyLength)));
  if (parameters_.has(param::think_time))
    return last.end + Seconds(think_time_.draw(seed_for(own.shape, Thought)));
  return std::max(earliest, last.end + turn.delay.value_or(Seconds(0)));
}

serving::Ask Prompts::synthetic(Seeds own) const {
  const std::int64_t length = prompt_tokens_.draw_whole(seed_for(own.shape, PromptLength));
  std::string text = opening_;
  calibration_.text.append(
      text, std::max(length - calibration_.overhead - shared_tokens_, least_unique()), own.words);
  return {.messages = {{"user", std::move(text)}},
          .output_tokens = output_tokens_.draw_whole(seed_for(own.shape, ReplyLength)),
          .prompt_tokens = length,
          .most_cached_tokens = most_cached()};
}

serving::Ask Prompts::from_file(const formats::Prompt& prompt, Seeds own) const {
  serving::Ask ask{.messages = prompt.messages,
                   .output_tokens = prompt.output_tokens.value_or(
                       output_tokens_.draw_whole(seed_for(own.shape, ReplyLength))),
                   .least_prompt_tokens = serving::least_tokens_in(prompt.messages),
                   .fields = prompt.fields,
                   .model = uses_row_models_ ? prompt.model : ""};
  if (is_as_is_) return ask;
  ask.most_cached_tokens = most_cached();
  std::string words;
  // Where words cost several tokens, the last few are chosen for their sum and are not random.
  const std::int64_t unique = (calibration_.text.dearest_word() > 1 ? 2 : 1) * least_unique();
  calibration_.text.append(words, unique, own.words);
  prepend(opening_ + words + ".\n", ask.messages.front());
  prepend_to_tools(words + ". ", ask.fields);
  return ask;
}

void Prompts::append_text_of(const formats::TraceRow& row, std::int64_t tokens, Seeds own,
                             std::string& text) const {
  const std::int64_t block =
      row.blocks.empty() ? row.prompt_tokens : *parameters_[param::trace_block];
  for (std::size_t i = 0; tokens > 0; ++i, tokens -= block) {
    calibration_.text.append(
        text, std::min(tokens, block),
        i < row.blocks.size() ? row.blocks[i] ^ shared_seed_ : seed_for(own.words, i));
  }
}

}  // namespace ikbench::serve
