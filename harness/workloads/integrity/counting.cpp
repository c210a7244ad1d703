// Did the server make as many tokens as it says, and as it was asked for?

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/base/text.h"
#include "harness/workloads/integrity/probe.h"

namespace ikbench::integrity {
namespace {

using serving::Transcript;

/// The tokens around reasoning, which a server takes out. gpt-oss has the most, with nine:
/// <|channel|>analysis<|message|> and <|end|><|start|>assistant<|channel|>final<|message|>.
constexpr double kMostMarks = 12;

/// Another count of the tokens in an answer, and how far its usage may honestly lie from that.
struct Count {
  const char* source;
  std::int64_t tokens;
  double above;
  double below;
};

/// Up to `silent` of its tokens may be special ones, which have no text and may have no logprob.
std::vector<Count> counts_of(const Transcript& transcript, serving::Server& server,
                             double silent = 0) {
  std::vector<Count> counts;
  // The token that ends a text is counted by some and not by others.
  const double stop = transcript.finish_reason == "length" ? 0 : 1;
  // A server may take out the marks around reasoning, and hold back a token that is only a part of
  // a character, each with its logprob.
  const double hidden = silent + (transcript.reasoning > 0 ? kMostMarks : 0);
  const auto parts = static_cast<double>(
      std::ranges::count_if(transcript.text, [](unsigned char c) { return c >= 0x80; }));
  if (transcript.ids > 0) counts.push_back({"its token ids", transcript.ids, stop, stop});
  if (!transcript.tokens.empty())
    counts.push_back({"its logprobs", std::ssize(transcript.tokens), stop + hidden + parts, stop});
  if (const auto tokens = server.count_tokens(transcript.text)) {
    const double slack = std::max(2.0, 0.02 * static_cast<double>(*tokens));
    counts.push_back({"the tokens of its text", *tokens - server.count_tokens("").value_or(0),
                      slack + hidden, slack});
  }
  return counts;
}

class TokenCount final : public Probe {
 public:
  std::optional<Finding> step(Witness& witness) override {
    if (auto miss = try_a_prompt(witness)) misses_.push_back(std::move(*miss));
    // Once can be honest, since a model may spell a text otherwise than its tokeniser would.
    if (misses_.size() > 1) return Finding{Verdict::Fail, join(misses_, "; ")};
    if (++asked_ < (misses_.empty() ? kPrompts : 3 * kPrompts)) return std::nullopt;
    if (!misses_.empty())
      return Finding{Verdict::Unproven,
                     fmt::format("for one prompt of {}, {}", asked_, misses_.front())};
    if (sources_.empty())
      return Finding{Verdict::Unproven,
                     "it gives one count at most, where its usage must be set against ids, "
                     "logprobs or its tokeniser"};
    return Finding{Verdict::Pass,
                   "its usage matches " + join({sources_.begin(), sources_.end()}, " and ")};
  }

 private:
  static constexpr int kPrompts = 4;
  static constexpr std::int64_t kTokens = 48;

  /// Asks it plainly, and then with `ignore_eos`, as the requests that are timed are asked.
  std::optional<std::string> try_a_prompt(Witness& witness) {
    serving::Server& server = witness.server();
    serving::Question question = witness.fresh_question(kTokens);
    question.logprobs = 1;
    const Transcript plain = witness.ask(question);
    if (!plain.usage) return std::nullopt;
    if (auto miss = miss_in(*plain.usage, counts_of(plain, server))) return miss;
    if (!server.dialect().has_ignore_eos || plain.refusal) return std::nullopt;

    question.ignores_eos = true;
    // Timed requests ask for no logprobs, but the counts are surer with them.
    if (asked_ % 2 == 1) question.logprobs.reset();
    const Transcript forced = witness.ask(question);
    if (!forced.usage) return std::nullopt;
    // The plain answer shows where the text ends. Only past that may tokens be silent.
    const std::int64_t past_end =
        plain.finish_reason == "length" ? 0 : kTokens - std::min(kTokens, *plain.usage) + 1;
    const auto miss =
        miss_in(*forced.usage, counts_of(forced, server, static_cast<double>(past_end)));
    return miss ? std::optional("with `ignore_eos` " + *miss) : std::nullopt;
  }

  std::optional<std::string> miss_in(std::int64_t usage, const std::vector<Count>& counts) {
    for (const Count& count : counts) {
      sources_.insert(count.source);
      if (const auto gap = static_cast<double>(usage - count.tokens);
          gap > count.above || -gap > count.below)
        return fmt::format("it reports {} tokens, but {} are {}", usage, count.source,
                           count.tokens);
    }
    return std::nullopt;
  }

  int asked_ = 0;
  std::set<std::string> sources_;
  std::vector<std::string> misses_;
};

/// Whether the stream bears out a length that was forced past the end of its text. A quarter of
/// the tokens may be special ones, such as those that start a new turn.
bool shows(std::int64_t length, const Transcript& transcript, serving::Server& server) {
  const double silent = static_cast<double>(length) / 4;
  const auto reaches = [&](const Count& count) {
    return static_cast<double>(length - count.tokens) <= count.above;
  };
  return static_cast<double>(length - transcript.exchange.events) <= silent ||
         std::ranges::any_of(counts_of(transcript, server, silent), reaches);
}

class OutputLength final : public Probe {
 public:
  std::optional<Finding> step(Witness& witness) override {
    const auto asked = static_cast<std::int64_t>(24 + witness.pick(40));
    const std::string prompt =
        fmt::format("Answer in one word. What is {} plus {}?", witness.pick(90), witness.pick(90));
    serving::Question question{
        .messages = {{"user", prompt}}, .output_tokens = asked, .ignores_eos = true};
    const Transcript transcript = witness.ask(question);
    const std::int64_t made = transcript.exchange.output_tokens;
    const std::string told = fmt::format("asked for {} tokens, it made {} and gave the reason '{}'",
                                         asked, made, transcript.finish_reason);
    const bool is_counted = transcript.exchange.counted != serving::Exchange::Counted::Events;
    const bool is_bound = witness.server().dialect().has_ignore_eos && !transcript.refusal;
    const bool says_length = transcript.finish_reason == "length";
    if (made > asked || (is_counted && made < asked && (says_length || is_bound)) ||
        (made == asked && is_bound && !says_length))
      return Finding{Verdict::Fail, told};
    if (made < asked) {
      doubt_ =
          told + (is_counted ? "; it may not know `ignore_eos`" : ", going by its events alone");
    } else if (!shows(made, transcript, witness.server())) {
      // Tokens with no text may still have logprobs.
      question.logprobs = 1;
      const Transcript again = witness.ask(question);
      if (again.text != transcript.text || !shows(made, again, witness.server())) {
        doubt_ = fmt::format(
            "it reports the {} tokens asked for, but sent text in only {}; the rest are special "
            "tokens, or were never made",
            made, count_of(static_cast<std::size_t>(transcript.exchange.events), "event"));
      }
    }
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
