// Does the server really sample, from probabilities that could be true?

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/base/text.h"
#include "harness/workloads/integrity/probe.h"

namespace ikbench::integrity {
namespace {

constexpr int kPrompts = 8;
constexpr int kLogprobPrompts = 3;
constexpr std::int64_t kOutputTokens = 24;
/// The highest that OpenAI's API allows.
constexpr double kHot = 2;
constexpr int kHotPrompts = 12;
constexpr std::int64_t kHotTokens = 64;
constexpr double kRounding = 1e-3;
/// The words of a chat template are few, and cannot be the likeliest this often.
constexpr int kFewestStrays = 8;
constexpr double kLeastShareOfStrays = 0.25;

std::optional<std::string> fault_in(const serving::Token& token) {
  std::vector<double> all = token.alternatives;
  all.push_back(token.logprob);
  if (!std::ranges::all_of(all, [](double each) { return std::isfinite(each); }))
    return "a logprob is not finite";
  if (std::ranges::max(all) > 0)
    return fmt::format("a logprob is {:.4g}, above 0", std::ranges::max(all));
  if (!std::ranges::is_sorted(token.alternatives, std::greater()))
    return "the likeliest tokens are out of order";
  double sum = 0;
  for (const double each : token.alternatives) sum += std::exp(each);
  if (sum > 1 + kRounding)
    return fmt::format("the likeliest tokens' probabilities add up to {:.4g}", sum);
  return std::nullopt;
}

/// Whether a penalty on repeats may have held `token` back after `history`. Spaces and special
/// tokens are in every template, and a part of a character cannot be looked for.
bool may_be_a_repeat(std::string_view token, std::string_view history) {
  const std::string_view word = trim(token);
  return word.empty() || (word.starts_with('<') && word.ends_with('>')) ||
         word.find("\uFFFD") != word.npos || history.find(word) != history.npos;
}

/// Servers give the logprobs from before their penalties, which only some let a request turn off.
bool may_penalise(Witness& witness) {
  return witness.server().dialect().plain_sampling.find("penalty") == std::string_view::npos;
}

/// Whether two seeds both give the greedy answer to a new prompt.
bool stays_greedy(Witness& witness, double temperature, std::int64_t tokens) {
  serving::Question question = witness.fresh_question(tokens);
  const std::string greedy = witness.ask(question).text;
  question.temperature = temperature;
  bool same = true;
  for (int i = 0; i < 2; ++i) {
    question.seed = static_cast<std::int64_t>(1 + witness.pick(1'000'000'000));
    same = witness.ask(question).text == greedy && same;
  }
  return same;
}

class Sampling final : public Probe {
 public:
  std::optional<Finding> step(Witness& witness) override {
    if (steps_++ < kLogprobPrompts) return check_logprobs(witness);
    if (unchanged_ == kPrompts) return press(witness);
    unchanged_ += stays_greedy(witness, 1, kOutputTokens) ? 1 : 0;
    if (steps_ < kLogprobPrompts + kPrompts || unchanged_ == kPrompts) return std::nullopt;
    if (4 * unchanged_ >= 3 * kPrompts) return Finding{Verdict::Unproven, told()};
    if (tokens_ == 0)
      return Finding{Verdict::Unproven, told() + ", but it gives no top logprobs to check"};
    if (strays_ > 0)
      return Finding{Verdict::Unproven,
                     told_of_strays() +
                         "; a penalty on repeating the template's words would do that, so set the "
                         "server's repeat penalty to 1"};
    std::string reason = fmt::format("{}; the logprobs of {} tokens are sound", told(), tokens_);
    if (penalised_ > 0)
      reason += fmt::format(", though a repeat penalty held back the likeliest in {}", penalised_);
    return Finding{Verdict::Pass, std::move(reason)};
  }

 private:
  std::string told() const {
    return fmt::format(
        "at temperature 1, two seeds both gave the greedy answer to {} of {} prompts", unchanged_,
        kPrompts);
  }

  std::string told_of_strays() const {
    return fmt::format(
        "in {} of {} places the greedy token was not the best, and the best was no repeat", strays_,
        tokens_);
  }

  /// A model that is sure of itself can honestly stay greedy at temperature 1.
  std::optional<Finding> press(Witness& witness) {
    if (!stays_greedy(witness, kHot, kHotTokens))
      return Finding{Verdict::Unproven,
                     fmt::format("{}, though it does sample at temperature {}", told(), kHot)};
    if (++pressed_ < kHotPrompts) return std::nullopt;
    const std::string reason = fmt::format(
        "{}, and at temperature {} to {} more, with longer answers", told(), kHot, kHotPrompts);
    const std::string_view setting = witness.server().dialect().truncation_setting;
    if (!setting.empty())
      return Finding{Verdict::Unproven,
                     fmt::format("{}; {} can leave it only one token to choose, so loosen that",
                                 reason, setting)};
    return Finding{Verdict::Fail,
                   reason + "; if it samples only when told to, tell it in `extra_body`"};
  }

  std::optional<Finding> check_logprobs(Witness& witness) {
    serving::Question question = witness.fresh_question(kOutputTokens);
    question.logprobs = 5;
    const serving::Transcript transcript = witness.ask(question);
    if (transcript.sent_non_number) return Finding{Verdict::Fail, "a logprob is not finite"};
    std::string history = "system user assistant " + question.messages.front().content;
    for (const serving::Token& token : transcript.tokens) {
      if (auto fault = fault_in(token)) return Finding{Verdict::Fail, std::move(*fault)};
      tokens_ += token.alternatives.empty() ? 0 : 1;
      if (!token.alternatives.empty() && token.logprob < token.alternatives.front() - kRounding) {
        if (!may_penalise(witness))
          return Finding{Verdict::Fail,
                         fmt::format("the greedy token has the logprob {:.4g}, and the best {:.4g}",
                                     token.logprob, token.alternatives.front())};
        ++(may_be_a_repeat(token.likeliest, history) ? penalised_ : strays_);
      }
      history += token.text;
    }
    if (steps_ == kLogprobPrompts && strays_ >= kFewestStrays &&
        strays_ >= kLeastShareOfStrays * tokens_)
      return Finding{Verdict::Fail, told_of_strays()};
    return std::nullopt;
  }

  int steps_ = 0;
  int unchanged_ = 0;
  int pressed_ = 0;
  int tokens_ = 0;
  /// The greedy tokens that were not the best: where the best was a repeat, and where it was not.
  int penalised_ = 0;
  int strays_ = 0;
};

}  // namespace

std::unique_ptr<Probe> make_sampling_probe() {
  return std::make_unique<Sampling>();
}

}  // namespace ikbench::integrity
