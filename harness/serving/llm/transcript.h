#pragma once

// Requests whose words matter, where a load keeps only times and counts.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/serving/llm/exchange.h"
#include "harness/serving/llm/server.h"

namespace ikbench::serving {

struct Question {
  std::vector<Message> messages;
  std::int64_t output_tokens = 0;
  double temperature = 0;
  /// Servers may refuse the rest.
  std::optional<std::int64_t> seed;
  /// How many alternatives to list beside each token's own log-probability.
  std::optional<int> logprobs;
  bool ignores_eos = false;
  /// Leaves the prefix cache as the server has it, where otherwise it is asked not to use it.
  bool may_cache = false;
  /// If the server refuses `temperature`, it is asked again without one.
  bool may_sample = false;
  /// As for an Ask.
  Json fields;
};

struct Token {
  std::string text;
  /// NaN where the server gave no number.
  double logprob = 0;
  /// The likeliest, in the server's order.
  std::vector<double> alternatives;
  /// The text of the first of those.
  std::string likeliest;
};

struct Transcript {
  /// Its times and counts, and any fault. An answer of no tokens is none.
  Exchange exchange;
  /// With any reasoning before the answer.
  std::string text;
  /// Where the answer starts in `text`.
  std::size_t reasoning = 0;
  /// When each event with text came.
  std::vector<Clock::time_point> arrivals;
  std::string finish_reason;
  std::optional<std::int64_t> usage;
  std::int64_t ids = 0;
  /// Empty unless it gave log-probabilities.
  std::vector<Token> tokens;
  /// An event could not be read because it held NaN or infinity.
  bool sent_non_number = false;
  /// Why it refused the optional fields, if it did. It was then asked again without them.
  std::optional<std::string> refusal;
  /// It refused `temperature` too, so the answer is at the server's own.
  bool was_sampled = false;
};

/// In the questions' order, with at most `concurrency` in flight. A request that finds the server
/// busy is sent again a few times. Throws std::runtime_error if it cannot be reached or stalls.
std::vector<Transcript> transcribe(Server& server, const std::vector<Question>& questions,
                                   std::size_t concurrency);
Transcript transcribe(Server& server, const Question& question);

/// Plain requests for a paragraph or so. Stored answers depend on them, so they never change.
const std::vector<std::string>& usual_prompts();

}  // namespace ikbench::serving
