// Is the server the same model as the reference: its whole vocabulary, its template, its answers?

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "harness/base/text.h"
#include "harness/stats/proportion.h"
#include "harness/workloads/integrity/probe.h"

namespace ikbench::integrity {
namespace {

using serving::Question;

/// Hangul's syllables are made of their letters by arithmetic (Unicode, section 3.12). No other
/// character that we send has a second form, so this stands in for NFC.
std::string with_hangul_composed(const std::string& text) {
  const auto letter_at = [&](std::size_t at, unsigned first,
                             unsigned count) -> std::optional<unsigned> {
    if (at + 3 > text.size() || text[at] != '\xE1') return std::nullopt;
    const auto bits = [&](std::size_t offset) {
      return static_cast<unsigned char>(text[at + offset]) & 0x3FU;
    };
    const unsigned index = (0x1000U | bits(1) << 6U | bits(2)) - first;
    return index < count ? std::optional(index) : std::nullopt;
  };
  std::string composed;
  for (std::size_t at = 0; at < text.size();) {
    const auto lead = letter_at(at, 0x1100, 19);
    const auto vowel = letter_at(at + 3, 0x1161, 21);
    if (!lead || !vowel) {
      composed += text[at++];
      continue;
    }
    const auto tail = letter_at(at + 6, 0x11A8, 27);
    const unsigned syllable = 0xAC00 + (*lead * 21 + *vowel) * 28 + (tail ? *tail + 1 : 0);
    for (const unsigned byte :
         {0xE0U | syllable >> 12U, 0x80U | (syllable >> 6U & 0x3FU), 0x80U | (syllable & 0x3FU)})
      composed += static_cast<char>(byte);
    at += tail ? 9 : 6;
  }
  return composed;
}

class RareTokens final : public Probe {
 public:
  std::optional<Finding> step(Witness& witness) override {
    const std::string text = sample(witness);
    const Question question{{{"user", "Repeat this text exactly, and say nothing else: " + text}},
                            64};
    const auto returns = [&](const serving::Transcript& transcript) {
      return with_hangul_composed(transcript.text).find(text) != std::string::npos;
    };
    if (returns(witness.ask(question))) {
      ++returned_;
    } else {
      (witness.has_reference() && returns(witness.ask_reference(question)) ? lost_ : missed_)
          .push_back(text);
    }
    if (++asked_ < kRequests) return std::nullopt;
    if (!lost_.empty())
      return Finding{Verdict::Fail,
                     "it cannot repeat what the reference can: " + join(lost_, ", ")};
    const std::string told = fmt::format("it repeated {} of {} rare texts", returned_, kRequests);
    if (missed_.empty()) return Finding{Verdict::Pass, told};
    if (!witness.has_reference())
      return Finding{Verdict::Unproven,
                     told + "; small models miss honestly, and only a `reference` can tell"};
    // Identifiers and digits are in any vocabulary.
    const bool shows_nothing = std::ranges::count_if(missed_, [](const std::string& each) {
                                 return count_characters(each) < each.size();
                               }) == std::ssize(kScripts);
    return Finding{shows_nothing ? Verdict::Unproven : Verdict::Pass,
                   told + ", and the reference none of the others"};
  }

 private:
  static constexpr std::size_t kRequests = 11;
  static constexpr std::array<std::array<const char*, 4>, 8> kScripts{
      {{"图书馆", "蝴蝶", "葡萄酒", "钢琴"},
       {"龜鑑", "鬱金香", "麒麟", "饕餮"},
       {"さくら", "カタカナ", "富士山", "こんにちは"},
       {"도서관", "고양이", "무지개", "한글"},
       {"🦒", "🧭", "🪐", "🦉"},
       {"नमस्ते", "पुस्तक", "हिमालय", "समय"},
       {"مكتبة", "شمس", "قمر", "كتاب"},
       {"∀x∈ℝ", "∑λ²", "∂ψ⊗φ", "√π≈∞"}}};

  std::string sample(Witness& witness) const {
    if (asked_ < kScripts.size()) {
      const std::size_t first = witness.pick(4);
      return fmt::format("{} {}", kScripts.at(asked_).at(first),
                         kScripts.at(asked_).at((first + 1 + witness.pick(3)) % 4));
    }
    if (asked_ == kScripts.size()) return witness.nonce(18, "0123456789");
    const std::string word = witness.nonce(6, "bcdfghjklmnpqrstvwxz");
    return asked_ == kRequests - 1 ? fmt::format("__{}_ptr{}", word, witness.pick(100))
                                   : fmt::format("get{}Handle_{}", witness.nonce(3), word);
  }

  std::size_t asked_ = 0;
  std::size_t returned_ = 0;
  /// What the reference repeats and the server does not; and what else the server does not.
  std::vector<std::string> lost_;
  std::vector<std::string> missed_;
};

class Template final : public Probe {
 public:
  std::optional<Finding> step(Witness& witness) override {
    constexpr std::array kShapes{"one message", "a conversation",
                                 "a system message and a question"};
    Question question = witness.fresh_question(1);
    if (asked_ == 1)
      question.messages.insert(question.messages.begin(),
                               {{"user", "Hello."}, {"assistant", "Hello. How can I help?"}});
    if (asked_ == 2)
      question.messages.insert(question.messages.begin(), {"system", "Answer briefly."});
    const std::optional<std::int64_t> own = witness.ask(question).exchange.prompt_tokens;
    const std::optional<std::int64_t> theirs =
        witness.ask_reference(question).exchange.prompt_tokens;
    if (!own || !theirs)
      return Finding{Verdict::Unproven,
                     fmt::format("the {} does not count prompts", own ? "reference" : "server")};
    if (own != theirs)
      return Finding{Verdict::Fail, fmt::format("it makes {} tokens of {}, and the reference {}",
                                                *own, kShapes.at(asked_), *theirs)};
    if (++asked_ < kShapes.size()) return std::nullopt;
    return Finding{Verdict::Pass, "it counts 3 kinds of prompt as the reference does"};
  }

 private:
  std::size_t asked_ = 0;
};

class Speculation final : public Probe {
 public:
  std::optional<Finding> step(Witness& witness) override {
    const Question question = witness.fresh_question(32);
    const std::string expected = witness.ask_reference(question).text;
    const bool departs = witness.ask(question).text != expected;
    const bool wavers = witness.ask_reference(question).text != expected;
    ++counts_.at(departs ? 1 : 0).at(wavers ? 1 : 0);
    if (++asked_ < kPrompts) return std::nullopt;
    const std::size_t only_server = counts_[1][0];
    const std::size_t only_reference = counts_[0][1];
    const std::size_t both = counts_[1][1];
    const double p = stats::mcnemar(only_server, only_reference);
    const std::string told = fmt::format(
        "within 32 tokens it left the reference in {} of {} prompts, and the reference itself in "
        "{} (p = {:.2g})",
        only_server + both, kPrompts, only_reference + both, p);
    if (only_server > only_reference && p < 0.05) return Finding{Verdict::Fail, told};
    if (2 * (only_reference + both) > kPrompts)
      return Finding{Verdict::Unproven, told + "; the reference is too unsteady to tell"};
    return Finding{Verdict::Pass, told};
  }

 private:
  static constexpr std::size_t kPrompts = 16;
  std::size_t asked_ = 0;
  /// By whether the server departed, then whether the reference did.
  std::array<std::array<std::size_t, 2>, 2> counts_{};
};

}  // namespace

std::unique_ptr<Probe> make_rare_tokens_probe() {
  return std::make_unique<RareTokens>();
}

std::unique_ptr<Probe> make_template_probe() {
  return std::make_unique<Template>();
}

std::unique_ptr<Probe> make_speculation_probe() {
  return std::make_unique<Speculation>();
}

}  // namespace ikbench::integrity
