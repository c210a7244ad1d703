#include "harness/workloads/integrity/probe.h"

#include <fmt/format.h>

#include "harness/base/json.h"

namespace ikbench::integrity {
namespace {

Json entry_for(const serving::Question& question, const serving::Transcript& transcript) {
  const serving::Exchange& exchange = transcript.exchange;
  Json::array_t messages;
  for (const ChatMessage& message : question.messages)
    messages.emplace_back(Json::array({message.role, message.content}));
  Json::array_t logprobs;
  for (const serving::Token& token : transcript.tokens)
    logprobs.emplace_back(Json::array({token.logprob, token.alternatives}));
  const bool timed = exchange.ok() && exchange.first_token;
  const std::optional<Seconds> tpot = timed ? exchange.tpot() : std::nullopt;
  return Json{{"messages", std::move(messages)},
              {"max_tokens", question.output_tokens},
              {"temperature", question.temperature},
              {"seed", question.seed},
              {"ignore_eos", question.ignores_eos},
              {"text", transcript.text},
              {"finish_reason", transcript.finish_reason},
              {"prompt_tokens", exchange.prompt_tokens},
              {"cached_tokens", exchange.cached_tokens},
              {"usage", transcript.usage},
              {"ids", transcript.ids},
              {"logprobs", std::move(logprobs)},
              {"ttft", timed ? Json(exchange.ttft().count()) : Json()},
              {"tpot", tpot ? Json(tpot->count()) : Json()},
              {"refusal", transcript.refusal},
              {"fault", exchange.ok() ? Json() : exchange.cause}};
}

}  // namespace

std::string Witness::nonce(std::size_t length, std::string_view alphabet) {
  std::string text;
  while (text.size() < length) text += alphabet[pick(alphabet.size())];
  return text;
}

serving::Question Witness::fresh_question(std::int64_t output_tokens) {
  const std::vector<std::string>& prompts = serving::usual_prompts();
  const std::string& prompt = prompts[pick(prompts.size())];
  return {{{"user", fmt::format("Question {}. {}", nonce(6, "123456789"), prompt)}}, output_tokens};
}

serving::Transcript Witness::put(serving::Server& server, const serving::Question& question) {
  serving::Transcript transcript = serving::transcribe(server, question);
  const char* side = &server == &server_ ? "server" : "reference";
  ++requests_;
  Json entry = entry_for(question, transcript);
  entry["to"] = side;
  log_ += canonical_json(entry) + "\n";
  if (transcript.refusal && !refusal_)
    refusal_ = fmt::format("the {} refused its optional fields ({})", side, *transcript.refusal);
  // What spoilt that stream is the very thing that was asked for.
  if (transcript.exchange.ok() || (transcript.sent_non_number && question.logprobs > 1))
    return transcript;
  throw Refused(fmt::format("a request to the {} failed: {}", side, transcript.exchange.cause));
}

}  // namespace ikbench::integrity
