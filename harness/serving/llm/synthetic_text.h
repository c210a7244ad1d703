#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ikbench::serving {

/// Common words. Nearly every tokeniser takes each, with the space before it, for one token. Most
/// have four letters, so that one which works by bytes finds them alike too.
std::span<const std::string_view> plain_words();
/// Shorter ones, to end on an exact length where the plain ones cost several tokens.
std::span<const std::string_view> short_words();

/// Writes random text of a given length in tokens, from what each word costs.
class SyntheticText {
 public:
  struct Word {
    std::string_view text;
    std::int64_t cost = 1;
  };

  /// The plain words, taken to cost `tokens_per_word` each.
  explicit SyntheticText(double tokens_per_word = 1);
  /// Words whose costs were measured, and are at least 1.
  explicit SyntheticText(std::vector<Word> words);

  /// Appends words, each after a space. With one seed, a shorter text starts as a longer one does.
  void append(std::string& text, std::int64_t tokens, std::uint64_t seed) const;

  /// The most tokens that one word costs.
  std::int64_t dearest_word() const;

 private:
  std::vector<Word> words_;
  /// The tokens in one unit of a word's cost.
  double scale_ = 1;
  /// For each small number of units: the place of a word with which that sum can be made exactly,
  /// or -1.
  std::vector<int> endings_;
};

}  // namespace ikbench::serving
