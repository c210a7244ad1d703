#include "harness/workloads/quality/tasks.h"

#include <algorithm>
#include <optional>
#include <stdexcept>

#include "harness/base/json.h"
#include "harness/base/regex.h"
#include "harness/base/text.h"
#include "harness/workloads/quality/choices.h"
#include "harness/workloads/quality/notation.h"

namespace ikbench::quality {
namespace {

std::string_view bare(std::string_view text) {
  // A point may start a number.
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n*$\\\"'`"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r\n.*$\\\"'`") + 1);
}

/// Takes "1,234.50".
std::optional<double> decimal_in(const std::string& text) {
  static const Regex bad_comma(R"(,(\d{0,2}(\D|$)|\d{4}))");
  if (bad_comma.is_in(text) || std::ranges::none_of(text, is_digit)) return std::nullopt;
  return parse_number<double>(replace_all(text, ",", ""));
}

/// Takes a decimal, or a fraction of two.
std::optional<double> value_of(std::string_view text) {
  const std::vector<std::string> parts = split(bare(text), '/');
  if (parts.empty() || parts.size() > 2) return std::nullopt;
  const std::optional<double> above = decimal_in(parts.front());
  const std::optional<double> below = parts.size() == 1 ? 1 : decimal_in(parts.back());
  return above && below > 0 ? std::optional(*above / *below) : std::nullopt;
}

/// Whether a number after `before` is the power of a unit, as in "24 cm^2" and "9.8 m/s^{2}".
bool is_power_of_unit(std::string_view before) {
  static const Regex unit(R"( [a-zA-Z/]*[a-zA-Z]\^\{?$)");
  return unit.is_in(before);
}

std::vector<std::string> numbers_in(std::string_view text) {
  const auto digit_at = [&](std::size_t at) { return at < text.size() && is_digit(text[at]); };
  // The hyphen of "9-4" is no sign, and the last point of "so...5" starts no number.
  const auto is_led_by = [&](char mark, std::size_t at) {
    return at > 0 && text[at - 1] == mark &&
           (at == 1 || !(is_word_char(text[at - 2]) || (mark == '.' && text[at - 2] == '.')));
  };
  std::vector<std::string> numbers;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!digit_at(at)) continue;
    std::size_t start = at;
    if (is_led_by('.', start)) --start;
    if (is_led_by('-', start)) --start;
    while (digit_at(at) || (digit_at(at + 1) && (text[at] == '.' || text[at] == '/')) ||
           (digit_at(at + 3) && digit_at(at + 2) && digit_at(at + 1) && !digit_at(at + 4) &&
            text[at] == ',')) {
      ++at;
    }
    if (!is_power_of_unit(text.substr(0, start)))
      numbers.emplace_back(text.substr(start, at - start));
  }
  return numbers;
}

/// Whether there is more to its value than the number in it, as in "2\pi".
bool is_formula(std::string_view text) {
  return contains(text, "\\pi") || contains(text, "\\sqrt") || contains(text, "frac{");
}

std::optional<std::string> marked_answer(std::string_view text) {
  if (const std::size_t mark = text.rfind("####"); mark != text.npos) {
    const std::string_view rest = trim(text.substr(mark + 4));
    // Markdown's headings start so too, and have more after them.
    if (rest.find('\n') == rest.npos || value_of(rest.substr(0, rest.find('\n'))))
      return std::string(rest.substr(0, rest.find('\n')));
  }
  constexpr std::string_view kBox = "\\boxed{";
  const std::size_t box = text.rfind(kBox);
  if (box == text.npos) return std::nullopt;
  const std::string_view inside = text.substr(box + kBox.size());
  int depth = 1;
  for (std::size_t at = 0; at < inside.size(); ++at) {
    depth += inside[at] == '{' ? 1 : inside[at] == '}' ? -1 : 0;
    if (depth == 0) return std::string(inside.substr(0, at));
  }
  return std::nullopt;
}

Task task_in(const formats::Row& row) {
  const Json& question = row.value(formats::question_names());
  if (!question.is_string() || trim(as_text(question)).empty())
    throw std::runtime_error("it has no `question`");
  Task task{formats::question_prompt(row)};
  if (const std::vector<formats::Choice> choices = formats::choices_in(row); !choices.empty()) {
    task.answer = right_letter(row, choices);
    for (const formats::Choice& choice : choices) task.choices.push_back(choice.text);
    return task;
  }
  const Json& answer = row.value({"answer", "solution"});
  const std::string text = is_number(answer)
                               ? canonical_json(answer)
                               : plain_notation(answer.is_string() ? as_text(answer) : "");
  if (bare(text).empty()) throw std::runtime_error("it has no `answer`");
  task.answer = bare(marked_answer(text).value_or(text));
  // A spreadsheet may have written 2.5 as 2,5.
  if (row.is_of_table() && task.answer == text) {
    if (const auto number = row.number({"answer"})) task.answer = canonical_json(number);
  }
  return task;
}

}  // namespace

std::vector<Task> read_tasks(const std::string& path, std::size_t most) {
  std::vector<Task> tasks;
  std::size_t bytes = 0;
  formats::read_rows(path, formats::question_names(), [&](const formats::Row& row) {
    const Task& task = tasks.emplace_back(task_in(row));
    bytes += task.prompt.messages.back().content.size() + task.answer.size();
    if (bytes > formats::kMostBytesOfRows)
      throw std::runtime_error("the tasks are past the limit of 128 MiB");
    return tasks.size() < most;
  });
  if (tasks.empty()) throw std::runtime_error(path + " holds no task");
  return tasks;
}

std::string final_answer(std::string_view reply, const std::string& expected) {
  const std::string plain = plain_notation(reply);
  const std::optional<std::string> marked = marked_answer(plain);
  if (!value_of(expected))
    return std::string(bare(marked.value_or(split(trim(plain), '\n').back())));
  const std::vector<std::string> numbers = numbers_in(marked.value_or(plain));
  if (marked)
    return numbers.size() == 1 && !is_formula(*marked) ? numbers.front()
                                                       : std::string(bare(*marked));
  return numbers.empty() ? "" : numbers.back();
}

bool is_right(std::string_view reply, const Task& task) {
  if (task.choices.empty()) return is_same_answer(final_answer(reply, task.answer), task.answer);
  const std::string plain = plain_notation(reply);
  return letter_chosen(marked_answer(plain).value_or(plain), task.choices) == task.answer.front();
}

bool is_same_answer(const std::string& given, const std::string& expected) {
  if (const auto number = value_of(expected)) return value_of(given) == number;
  return to_lower(bare(given)) == to_lower(bare(expected));
}

}  // namespace ikbench::quality
