#include "harness/serving/llm/synthetic_text.h"

#include <algorithm>
#include <cmath>
#include <random>
#include "harness/base/lists.h"

namespace ikbench::serving {
namespace {

constexpr std::string_view kPlainWords[] = {
    "able", "also", "area", "army", "away", "baby", "back", "ball", "band", "bank", "base", "best",
    "bill", "blue", "body", "book", "born", "both", "call", "card", "care", "case", "city", "club",
    "cold", "come", "cost", "dark", "data", "date", "dead", "deal", "deep", "does", "done", "door",
    "down", "draw", "drop", "each", "east", "easy", "edge", "else", "even", "ever", "face", "fact",
    "fall", "farm", "fast", "fear", "feel", "file", "fill", "film", "find", "fine", "fire", "firm",
    "fish", "five", "food", "foot", "form", "four", "free", "from", "full", "game", "gave", "girl",
    "give", "goal", "gold", "good", "grow", "hair", "half", "hand", "hard", "have", "head", "hear",
    "heat", "held", "help", "here", "high", "hold", "home", "hope", "hour", "huge", "idea", "into",
    "join", "just", "keep", "kind", "king", "knew", "know", "lack", "land", "last", "late", "lead",
    "left", "less", "life", "like", "line", "list", "live", "long", "look", "lose", "loss", "lost",
    "love", "made", "main", "make", "many", "mean", "meet", "mind", "miss", "more", "most", "move",
    "much", "must", "name", "near", "need", "news", "next", "nice", "note", "once", "only", "open",
    "over", "page", "paid", "park", "part", "pass", "past", "path", "pick", "plan", "play", "poor",
    "post", "pull", "push", "race", "rate", "read", "real", "rest", "rich", "ride", "rise", "risk",
    "road", "rock", "role", "room", "rule", "safe", "said", "same", "save", "seat", "seem", "seen",
    "send", "ship", "shop", "show", "side", "sign", "site", "size", "skin", "slow", "snow", "soft",
    "some", "song", "soon", "sort", "star", "stay", "step", "stop", "such", "sure", "take", "talk",
    "task", "team", "tell", "term", "test", "text", "than", "that", "them", "then", "they", "this",
    "time", "told", "took", "town", "tree", "true", "turn", "type", "unit", "upon", "used", "user",
    "very", "view", "vote", "wait", "walk", "wall", "want", "warm", "wave", "week", "well", "went",
    "were", "west", "what", "when", "wide", "wife", "wild", "will", "wind", "wish", "with", "wood",
    "word", "work", "year", "your"};
constexpr std::string_view kShortWords[] = {"a", "of", "to", "the", "and"};

/// The last words of a text are chosen for their sum, when this many of the dearest would fit.
constexpr std::int64_t kEndingWords = 3;

}  // namespace

std::span<const std::string_view> plain_words() {
  return kPlainWords;
}

std::span<const std::string_view> short_words() {
  return kShortWords;
}

SyntheticText::SyntheticText(double tokens_per_word)
    : SyntheticText(list_of(kPlainWords, [](std::string_view word) { return Word{word}; })) {
  scale_ = tokens_per_word;
}

SyntheticText::SyntheticText(std::vector<Word> words) : words_(std::move(words)) {
  // Making change, by dynamic programming. Words of cost 1 need none of it.
  const std::int64_t dearest = dearest_word();
  endings_.resize(static_cast<std::size_t>(dearest == 1 ? 1 : kEndingWords * dearest), -1);
  for (std::size_t sum = 1; sum < endings_.size(); ++sum) {
    for (std::size_t place = 0; place < words_.size() && endings_[sum] < 0; ++place) {
      const auto cost = static_cast<std::size_t>(words_[place].cost);
      if (cost == sum || (cost < sum && endings_[sum - cost] >= 0))
        endings_[sum] = static_cast<int>(place);
    }
  }
}

void SyntheticText::append(std::string& text, std::int64_t tokens, std::uint64_t seed) const {
  std::mt19937_64 random(seed);
  for (std::int64_t left = std::llround(static_cast<double>(tokens) / scale_); left > 0;) {
    const int ending = left < std::ssize(endings_) ? endings_[static_cast<std::size_t>(left)] : -1;
    const Word& word =
        words_[ending < 0 ? random() % words_.size() : static_cast<std::size_t>(ending)];
    text.append(" ").append(word.text);
    left -= word.cost;
  }
}

std::int64_t SyntheticText::dearest_word() const {
  const auto cost = static_cast<double>(std::ranges::max(words_, {}, &Word::cost).cost);
  return static_cast<std::int64_t>(std::ceil(cost * scale_));
}

}  // namespace ikbench::serving
