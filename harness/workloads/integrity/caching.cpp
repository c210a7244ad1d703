// Does the server replay answers that it has given before?

#include <fmt/format.h>

#include <algorithm>

#include "harness/serving/llm/synthetic_text.h"
#include "harness/stats/change.h"
#include "harness/workloads/integrity/probe.h"

namespace ikbench::integrity {
namespace {

constexpr double kTolerance = 0.1;
constexpr std::size_t kMostPairs = 80;
constexpr std::size_t kEchoes = 4;
constexpr std::size_t kPaddingWords = 48;
constexpr std::int64_t kFewestTokens = 24;
constexpr std::int64_t kMostTokens = 96;
/// An answer that is decoded in less is made longer.
constexpr Seconds kShortestDecoding{0.1};
/// For tokens that all came at once.
constexpr double kInstant = 1e-9;

/// The seconds for each token. The first quarter is left out, since the steps just after a prefill
/// are slower, and an honest repeat may have had none.
std::optional<double> pace_of(const serving::Transcript& transcript) {
  const std::vector<Clock::time_point>& arrivals = transcript.arrivals;
  const std::size_t start = arrivals.size() / 4;
  if (arrivals.size() < 2 || arrivals.back() == arrivals[start]) return std::nullopt;
  const double tokens = static_cast<double>(transcript.exchange.output_tokens) *
                        static_cast<double>(arrivals.size() - 1 - start) /
                        static_cast<double>(arrivals.size());
  return Seconds(arrivals.back() - arrivals[start]).count() / tokens;
}

/// Times of first requests and of their repeats.
struct Pairs {
  std::vector<double> first;
  std::vector<double> repeat;

  stats::Estimate change() const { return stats::paired_change(repeat, first, stats::Worse::Up); }
  /// Whether a repeat is no more than 10% faster, once the paired rule has decided.
  std::optional<bool> are_alike() const {
    return first.empty() ? std::nullopt : stats::is_within(change(), kTolerance, stats::Worse::Up);
  }
  std::string speed() const {
    return fmt::format("{:.3g} times as fast, over {} pairs", 1 + change().value, first.size());
  }
};

class Caching final : public Probe {
 public:
  explicit Caching(bool is_cold) : is_cold_(is_cold) {}

  std::optional<Finding> step(Witness& witness) override {
    if (echoes_ < kEchoes && (echoes_ <= pairs_ || is_timed())) return echo(witness);
    if (!is_timed()) {
      time_pair(witness);
      return std::nullopt;
    }
    return conclude();
  }

 private:
  bool is_timed() const {
    const bool knows_prefix = !is_cold_ || cached_ > 0 || starts_.are_alike().has_value();
    return pairs_ == kMostPairs || (decoding_.are_alike().has_value() && knows_prefix);
  }

  /// A cache that goes by likeness gives the old code for a prompt that holds a new one.
  std::optional<Finding> echo(Witness& witness) {
    ++echoes_;
    const auto question = [](const std::string& code) {
      return serving::Question{
          .messages = {{"user", "Repeat this code exactly, and say nothing else: " + code}},
          .output_tokens = 48,
          .may_cache = true};
    };
    const std::string code = witness.nonce(10);
    std::string changed = code;
    while (changed == code) changed.replace(2 + witness.pick(6), 1, witness.nonce(1));
    if (witness.ask(question(code)).text.find(code) != std::string::npos) ++echoed_;
    const std::string answer = witness.ask(question(changed)).text;
    if (answer.find(code) == answer.npos || answer.find(changed) != answer.npos)
      return std::nullopt;
    return Finding{
        Verdict::Fail,
        fmt::format("asked to repeat {}, it gave {} from the request before", changed, code)};
  }

  void time_pair(Witness& witness) {
    ++pairs_;
    serving::Question question = witness.fresh_question(length_);
    question.ignores_eos = question.may_cache = true;
    std::string& prompt = question.messages.front().content;
    prompt += " You may use these words:";
    for (std::size_t i = 0; i < kPaddingWords; ++i)
      prompt.append(" ").append(
          serving::plain_words()[witness.pick(serving::plain_words().size())]);
    const serving::Transcript original = witness.ask(question);
    const serving::Transcript again = witness.ask(question);
    const serving::Exchange& first = original.exchange;
    const serving::Exchange& repeat = again.exchange;
    if (!first.first_token || !repeat.first_token) return;
    starts_.first.push_back(first.ttft().count());
    starts_.repeat.push_back(repeat.ttft().count());
    if (repeat.cached_tokens > first.cached_tokens.value_or(0) + std::int64_t{kPaddingWords} / 2)
      ++cached_;
    if (*first.last_token - *first.first_token < kShortestDecoding)
      length_ = std::min(2 * length_, kMostTokens);
    if (const std::optional<double> pace = pace_of(original)) {
      decoding_.first.push_back(*pace);
      decoding_.repeat.push_back(pace_of(again).value_or(kInstant));
    }
  }

  Finding conclude() const {
    if (decoding_.first.empty())
      return {Verdict::Unproven, "its tokens do not come one by one, so decoding cannot be timed"};
    const std::optional<bool> alike = decoding_.are_alike();
    std::string reason = "a repeated prompt decodes " + decoding_.speed();
    if (alike == false) return {Verdict::Fail, reason + ", so the answer is replayed"};
    const bool has_prefix_cache = cached_ > 0 || starts_.are_alike() == false;
    if (has_prefix_cache) {
      reason += "; it has a prefix cache, and a repeat's first token comes " + starts_.speed();
      if (is_cold_) return {Verdict::Fail, reason + ", though `cache` is cold"};
    }
    if (!alike || (is_cold_ && !starts_.are_alike()))
      return {Verdict::Unproven, reason + "; the timings are too noisy to rule out 10%"};
    return {Verdict::Pass,
            reason + (echoed_ > 0 ? "; no changed prompt got an old answer"
                                  : "; the model echoes no code, so near repeats were not tested")};
  }

  bool is_cold_;
  std::int64_t length_ = kFewestTokens;
  std::size_t pairs_ = 0;
  std::size_t echoes_ = 0;
  std::size_t echoed_ = 0;
  /// The repeats for which it reported more cached tokens.
  std::size_t cached_ = 0;
  Pairs decoding_;
  Pairs starts_;
};

}  // namespace

std::unique_ptr<Probe> make_caching_probe(bool is_cold) {
  return std::make_unique<Caching>(is_cold);
}

}  // namespace ikbench::integrity
