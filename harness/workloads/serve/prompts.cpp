#include "harness/workloads/serve/prompts.h"

#include <algorithm>
#include <filesystem>

#include "harness/core/digest.h"
#include "harness/core/text.h"
#include "harness/serving/load.h"
#include "harness/workloads/serve/parameters.h"

namespace ikbench::serve {
namespace {

/// So many random words tell a prompt from all others.
constexpr std::int64_t kUniqueWords = 4;

/// No tokeniser makes fewer tokens of ordinary text.
std::int64_t count_words(std::string_view text) {
  std::int64_t words = 0;
  char before = ' ';
  for (const char c : text) {
    if (is_word_char(c) && (before == ' ' || before == '\n')) ++words;
    before = c;
  }
  return words;
}

}  // namespace

RequestFiles::RequestFiles(const Parameters& parameters) {
  const Value& path = parameters["trace"].is_null() ? parameters["prompts"] : parameters["trace"];
  if (path.is_null()) return;
  const std::size_t most = count_in(parameters["requests"]).value_or(serving::kMostRequests);
  if (parameters["trace"].is_null()) {
    prompts = formats::read_prompts(path.text(), most);
  } else {
    trace = formats::read_trace(path.text(), most, parameters["trace_block"].integer());
  }
  name = std::filesystem::path(path.text()).filename();
  sha256 = sha256_of_file(path.text());
}

Prompts::Prompts(const Parameters& parameters, const RequestFiles& files,
                 serving::Calibration calibration, std::uint64_t seed)
    : parameters_(parameters),
      files_(files),
      calibration_(std::move(calibration)),
      random_(seed),
      shared_seed_(random_()),
      shared_tokens_(parameters["shared_prefix"].integer()) {
  calibration_.text.append(opening_, shared_tokens_, shared_seed_);
}

std::int64_t Prompts::least_unique() const {
  return kUniqueWords * calibration_.text.dearest_word();
}

std::optional<std::int64_t> Prompts::most_cached() const {
  if (!files_.trace.empty()) return std::nullopt;
  return calibration_.overhead + shared_tokens_ + least_unique();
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
  const std::int64_t length = parameters_["prompt_tokens"].integer();
  std::string text = opening_;
  calibration_.text.append(
      text, std::max(length - calibration_.overhead - shared_tokens_, least_unique()), random_());
  return {{{"user", std::move(text)}}, parameters_["output_tokens"].integer(), length};
}

serving::Ask Prompts::from_file(const formats::Prompt& prompt) {
  serving::Ask ask{.output_tokens =
                       prompt.output_tokens.value_or(parameters_["output_tokens"].integer())};
  for (const auto& [role, content] : prompt.messages) {
    ask.messages.push_back({role, content});
    ask.least_prompt_tokens += count_words(content);
  }
  std::string start = opening_;
  // Where words cost several tokens, the last few are chosen for their sum and are not random.
  const std::int64_t unique = (calibration_.text.dearest_word() > 1 ? 2 : 1) * least_unique();
  calibration_.text.append(start, unique, random_());
  ask.messages.front().content.insert(0, start + ".\n");
  return ask;
}

serving::Ask Prompts::from_trace(const formats::TraceRow& row) {
  const std::int64_t block = parameters_["trace_block"].integer();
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
