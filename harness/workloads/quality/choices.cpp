#include "harness/workloads/quality/choices.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>

#include "harness/base/json.h"
#include "harness/base/regex.h"
#include "harness/base/text.h"

namespace ikbench::quality {
namespace {

constexpr std::string_view kAroundALetter = " \t\r\n.:*$()[]\"'`";

char letter_at(std::size_t index) {
  return static_cast<char>('A' + index);
}

std::string_view undressed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kAroundALetter), text.size()));
  return text.substr(0, text.find_last_not_of(kAroundALetter) + 1);
}

/// Whether a choice's letter stands by itself at `at`. In "A prime is" and "I think" it is a word.
bool is_letter_of_choice(std::string_view text, std::size_t at, std::size_t choices) {
  if (text[at] < 'A' || text[at] >= letter_at(choices)) return false;
  const std::string_view rest = text.substr(at + 1);
  if ((at > 0 && is_word_char(text[at - 1])) || (!rest.empty() && is_word_char(rest[0])))
    return false;
  static const Regex phrase("^[AI][ '][a-z]");
  static const Regex named("^. (is|because|or|and) ");
  return !phrase.is_in(text.substr(at)) || named.is_in(text.substr(at));
}

/// Nothing if the text has several, since a list of all the choices must never be right.
std::optional<char> only_letter_in(std::string_view text, std::size_t choices) {
  std::set<char> letters;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (is_letter_of_choice(text, at, choices)) letters.insert(text[at]);
  }
  return letters.size() == 1 ? std::optional(*letters.begin()) : std::nullopt;
}

}  // namespace

char right_letter(const formats::Row& row, const std::vector<formats::Choice>& choices) {
  const formats::Names names{"answer", "answerKey", "answer_idx", "answer_index", "label"};
  const Json& answer = row.value(names);
  const std::string text = answer.is_string()  ? to_lower(trim(as_text(answer)))
                           : is_number(answer) ? ""
                                               : canonical_json(answer);
  const auto is_label = [&](const formats::Choice& choice) {
    return to_lower(choice.label) == undressed(text);
  };
  if (const auto found = std::ranges::find_if(choices, is_label); found != choices.end())
    return letter_at(static_cast<std::size_t>(found - choices.begin()));
  std::set<char> meanings;
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (answer.is_string() && to_lower(trim(choices[i].text)) == text)
      meanings.insert(letter_at(i));
  }
  if (const double index = row.number(names).value_or(-1);
      index >= 0 && index < static_cast<double>(choices.size()) && index == std::floor(index))
    meanings.insert(letter_at(static_cast<std::size_t>(index)));
  if (meanings.size() == 1) return *meanings.begin();
  throw std::runtime_error(
      fmt::format("its `answer` {}; write a letter from A to {}, or an index from 0",
                  meanings.empty() ? "is none of its choices" : "could mean two of its choices",
                  letter_at(choices.size() - 1)));
}

std::optional<char> letter_chosen(std::string_view reply, const std::vector<std::string>& choices) {
  const std::string lower = to_lower(reply);
  for (const std::string_view cue : {"answer is", "answer:", "answer**"}) {
    const std::size_t at = lower.rfind(cue);
    if (at == lower.npos) continue;
    const std::string_view rest = undressed(reply.substr(at + cue.size()));
    if (const auto letter =
            only_letter_in(rest.substr(0, rest.find_first_of(".\n")), choices.size()))
      return letter;
  }
  if (const auto letter = only_letter_in(reply, choices.size())) return letter;
  const std::vector<std::string> lines = split(trim(reply), '\n');
  // An explanation may name the other choices, before or after a line with the letter alone.
  std::set<char> alone;
  for (const std::string& line : lines) {
    const std::string word = to_lower(undressed(line));
    for (std::size_t i = 0; i < choices.size(); ++i) {
      if (word == std::string{static_cast<char>('a' + i)} ||
          (!word.empty() && word == to_lower(undressed(choices[i]))))
        alone.insert(letter_at(i));
    }
  }
  return alone.size() == 1 ? std::optional(*alone.begin()) : std::nullopt;
}

}  // namespace ikbench::quality
