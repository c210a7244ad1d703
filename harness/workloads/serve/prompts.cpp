#include "harness/workloads/serve/prompts.h"

#include <algorithm>
#include <filesystem>

#include "harness/base/digest.h"
#include "harness/serving/llm/prompt_length.h"
#include "harness/serving/load/load.h"
#include "harness/workloads/serve/parameters.h"

namespace ikbench::serve {
namespace {

/// So many random words tell a prompt from all others.
constexpr std::int64_t kUniqueWords = 4;
/// What a chat template may say about tools before it lists the first.
constexpr std::int64_t kToolPreamble = 256;

formats::TraceOptions trace_options(const Parameters& parameters, std::size_t most_rows) {
  formats::TraceOptions options{most_rows};
  if (const auto unit = parameters[param::trace_unit])
    options.unit = Seconds(unit == "ms" ? 1e-3 : 1);
  if (parameters.has(param::trace_block)) options.block_tokens = parameters[param::trace_block];
  return options;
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

RequestFiles::RequestFiles(const Parameters& parameters) {
  const Json& path = parameters.json(parameters.has(param::trace) ? param::trace : param::prompts);
  if (path.is_null()) return;
  const std::size_t most = parameters[param::requests].value_or(serving::kMostRequests);
  if (!parameters.has(param::trace)) {
    formats::PromptFile file = formats::read_prompts(as_text(path), most);
    prompts = std::move(file.prompts);
    notes = std::move(file.notes);
  } else {
    formats::Trace file = formats::read_trace(as_text(path), trace_options(parameters, most));
    trace = std::move(file.rows);
    notes = std::move(file.notes);
  }
  name = std::filesystem::path(as_text(path)).filename();
  sha256 = sha256_of_file(as_text(path));
}

Prompts::Prompts(const Parameters& parameters, const RequestFiles& files,
                 serving::Calibration calibration, std::uint64_t seed)
    : parameters_(parameters),
      files_(files),
      calibration_(std::move(calibration)),
      random_(seed),
      shared_seed_(random_()),
      shared_tokens_(parameters[param::shared_prefix]),
      has_tools_(std::ranges::any_of(files.prompts, [](const formats::Prompt& prompt) {
        return find_member(prompt.fields, "tools") != nullptr;
      })) {
  calibration_.text.append(opening_, shared_tokens_, shared_seed_);
}

std::int64_t Prompts::least_unique() const {
  return kUniqueWords * calibration_.text.dearest_word();
}

std::optional<std::int64_t> Prompts::most_cached() const {
  if (!files_.trace.empty()) return std::nullopt;
  return calibration_.overhead + shared_tokens_ + least_unique() + (has_tools_ ? kToolPreamble : 0);
}

serving::Ask Prompts::for_warmup(std::size_t index) {
  return files_.trace.empty() ? for_load(index) : synthetic();
}

serving::Ask Prompts::for_load(std::size_t index) {
  if (!files_.trace.empty()) return from_trace(files_.trace[index]);
  return files_.prompts.empty() ? synthetic()
                                : from_file(files_.prompts[index % files_.prompts.size()]);
}

serving::Ask Prompts::synthetic() {
  const std::int64_t length = parameters_[param::prompt_tokens];
  std::string text = opening_;
  calibration_.text.append(
      text, std::max(length - calibration_.overhead - shared_tokens_, least_unique()), random_());
  return {{{"user", std::move(text)}}, parameters_[param::output_tokens], length};
}

serving::Ask Prompts::from_file(const formats::Prompt& prompt) {
  serving::Ask ask{
      .messages = prompt.messages,
      .output_tokens = prompt.output_tokens.value_or(parameters_[param::output_tokens]),
      .least_prompt_tokens = serving::least_tokens_in(prompt.messages),
      .fields = prompt.fields};
  std::string words;
  // Where words cost several tokens, the last few are chosen for their sum and are not random.
  const std::int64_t unique = (calibration_.text.dearest_word() > 1 ? 2 : 1) * least_unique();
  calibration_.text.append(words, unique, random_());
  prepend(opening_ + words + ".\n", ask.messages.front());
  prepend_to_tools(words + ". ", ask.fields);
  return ask;
}

serving::Ask Prompts::from_trace(const formats::TraceRow& row) {
  const std::int64_t block =
      row.blocks.empty() ? row.prompt_tokens : *parameters_[param::trace_block];
  std::string text = serving::kOpening;
  // The template's tokens come out of the last block, so that the earlier ones stay alike.
  std::int64_t left = std::max(row.prompt_tokens - calibration_.overhead, std::int64_t{1});
  for (std::size_t i = 0; left > 0; ++i, left -= block) {
    calibration_.text.append(text, std::min(left, block),
                             i < row.blocks.size() ? row.blocks[i] ^ shared_seed_ : random_());
  }
  return {{{"user", std::move(text)}}, row.output_tokens, row.prompt_tokens};
}

}  // namespace ikbench::serve
