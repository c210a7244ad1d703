// Did the server make as many tokens as it says, and as it was asked for?

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/core/text.h"
#include "harness/workloads/integrity/probe.h"

namespace ikbench::integrity {
namespace {

using serving::Transcript;

/// Another count of the tokens in an answer, and how far its usage may honestly lie from that.
struct Count {
  const char* source;
  std::int64_t tokens;
  double above;
  double below;
};

std::vector<Count> counts_of(const Transcript& transcript, serving::Server& server) {
  std::vector<Count> counts;
  // The token that ends a text is counted by some and not by others.
  const double stop = transcript.finish_reason == "length" ? 0 : 1;
  // A server may take out the marks around reasoning, and hold back a token that is only a part of
  // a character, each with its logprob.
  const double marks = transcript.reasoning > 0 ? 6 : 0;
  const auto parts = static_cast<double>(
      std::ranges::count_if(transcript.text, [](unsigned char c) { return c >= 0x80; }));
  if (transcript.ids > 0) counts.push_back({"its token ids", transcript.ids, stop, stop});
  if (!transcript.tokens.empty())
    counts.push_back({"its logprobs", std::ssize(transcript.tokens), stop + marks + parts, stop});
  if (const auto tokens = server.count_tokens(transcript.text)) {
    const double slack = std::max(2.0, 0.02 * static_cast<double>(*tokens));
    counts.push_back({"the tokens of its text", *tokens - server.count_tokens("").value_or(0),
                      slack + marks, slack});
  }
  return counts;
}

class TokenCount final : public Probe {
 public:
  std::optional<Finding> step(Witness& witness) override {
    serving::Question question = witness.fresh_question(48);
    question.logprobs = 1;
    if (const Transcript transcript = witness.ask(question); transcript.usage)
      compare(*transcript.usage, counts_of(transcript, witness.server()));
    // Once can be honest, since a model may spell a text otherwise than its tokeniser would.
    if (misses_.size() > 1) return Finding{Verdict::Fail, join(misses_, "; ")};
    if (++asked_ < (misses_.empty() ? kRequests : 3 * kRequests)) return std::nullopt;
    if (!misses_.empty())
      return Finding{Verdict::Unproven,
                     fmt::format("in one request of {}, {}", asked_, misses_.front())};
    if (sources_.empty())
      return Finding{Verdict::Unproven,
                     "it gives one count at most, where its usage must be set against ids, "
                     "logprobs or its tokeniser"};
    return Finding{Verdict::Pass,
                   "its usage matches " + join({sources_.begin(), sources_.end()}, " and ")};
  }

 private:
  static constexpr int kRequests = 4;

  void compare(std::int64_t usage, const std::vector<Count>& counts) {
    for (const Count& count : counts) {
      sources_.insert(count.source);
      if (const auto gap = static_cast<double>(usage - count.tokens);
          gap > count.above || -gap > count.below) {
        misses_.push_back(
            fmt::format("it reports {} tokens, but {} are {}", usage, count.source, count.tokens));
        return;
      }
    }
  }

  int asked_ = 0;
  std::set<std::string> sources_;
  std::vector<std::string> misses_;
};

class OutputLength final : public Probe {
 public:
  std::optional<Finding> step(Witness& witness) override {
    const auto asked = static_cast<std::int64_t>(24 + witness.pick(40));
    const std::string prompt =
        fmt::format("Answer in one word. What is {} plus {}?", witness.pick(90), witness.pick(90));
    const Transcript transcript =
        witness.ask({.messages = {{"user", prompt}}, .output_tokens = asked, .ignores_eos = true});
    const std::int64_t made = transcript.exchange.output_tokens;
    const std::string told = fmt::format("asked for {} tokens, it made {} and gave the reason '{}'",
                                         asked, made, transcript.finish_reason);
    const bool is_counted = transcript.exchange.counted != serving::Exchange::Counted::Events;
    const bool is_bound = witness.server().dialect().has_ignore_eos && !transcript.refusal;
    const bool says_length = transcript.finish_reason == "length";
    if (made > asked || (is_counted && made < asked && (says_length || is_bound)) ||
        (made == asked && is_bound && !says_length))
      return Finding{Verdict::Fail, told};
    if (made < asked)
      doubt_ =
          told + (is_counted ? "; it may not know `ignore_eos`" : ", going by its events alone");
    if (++asked_ < kRequests) return std::nullopt;
    return doubt_ ? Finding{Verdict::Unproven, *doubt_}
                  : Finding{Verdict::Pass, "3 answers were exactly as long as asked"};
  }

 private:
  static constexpr int kRequests = 3;
  int asked_ = 0;
  std::optional<std::string> doubt_;
};

}  // namespace

std::unique_ptr<Probe> make_token_count_probe() {
  return std::make_unique<TokenCount>();
}

std::unique_ptr<Probe> make_output_length_probe() {
  return std::make_unique<OutputLength>();
}

}  // namespace ikbench::integrity
