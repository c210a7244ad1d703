#include "harness/workloads/quality/tasks.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <stdexcept>

#include "harness/core/json.h"
#include "harness/core/text.h"
#include "harness/formats/json_records.h"

namespace ikbench::quality {
namespace {

constexpr std::size_t kMostBytes = 128 << 20;

std::string_view bare(std::string_view text) {
  constexpr std::string_view kDressing = " \t\r\n.*$\\\"'`";
  // A point may start a number.
  while (!text.empty() && text.front() != '.' && kDressing.find(text.front()) != kDressing.npos)
    text.remove_prefix(1);
  while (!text.empty() && kDressing.find(text.back()) != kDressing.npos) text.remove_suffix(1);
  return text;
}

/// Takes "1,234.50".
std::optional<double> value_of(std::string_view text) {
  std::string digits(bare(text));
  for (std::size_t comma = digits.find(','); comma != digits.npos;
       comma = digits.find(',', comma)) {
    const std::size_t end =
        std::min(digits.find_first_not_of("0123456789", comma + 1), digits.size());
    if (end - comma != 4) return std::nullopt;
    digits.erase(comma, 1);
  }
  double value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return error == std::errc() && *end == '\0' && std::ranges::any_of(digits, is_digit)
             ? std::optional(value)
             : std::nullopt;
}

std::vector<std::string> numbers_in(std::string_view text) {
  const auto digit_at = [&](std::size_t at) { return at < text.size() && is_digit(text[at]); };
  std::vector<std::string> numbers;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!digit_at(at)) continue;
    // In "9-4" the hyphen is no sign.
    const bool is_negative =
        at > 0 && text[at - 1] == '-' && (at == 1 || !is_word_char(text[at - 2]));
    const std::size_t start = at - (is_negative ? 1 : 0);
    while (digit_at(at) || (digit_at(at + 1) && text[at] == '.') ||
           (digit_at(at + 3) && digit_at(at + 2) && digit_at(at + 1) && !digit_at(at + 4) &&
            text[at] == ',')) {
      ++at;
    }
    numbers.emplace_back(text.substr(start, at - start));
  }
  return numbers;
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

Task task_in(const Value& row) {
  const Value& question = row[row.find("question") != nullptr  ? "question"
                              : row.find("problem") != nullptr ? "problem"
                                                               : "prompt"];
  if (!question.is_text() || trim(question.text()).empty())
    throw std::runtime_error("it has no `question`");
  const Value& answer = row["answer"];
  if (answer.is_number()) return {question.text(), canonical_json(answer)};
  if (!answer.is_text() || bare(answer.text()).empty())
    throw std::runtime_error("it has no `answer`");
  return {question.text(), std::string(bare(marked_answer(answer.text()).value_or(answer.text())))};
}

}  // namespace

std::vector<Task> read_tasks(const std::string& path, std::size_t most) {
  std::vector<Task> tasks;
  std::size_t bytes = 0;
  formats::read_json_records(path, [&](const Value& row) {
    const Task& task = tasks.emplace_back(task_in(row));
    bytes += task.question.size() + task.answer.size();
    if (bytes > kMostBytes) throw std::runtime_error("the tasks are past the limit of 128 MiB");
    return tasks.size() < most;
  });
  if (tasks.empty()) throw std::runtime_error(path + " holds no task");
  return tasks;
}

std::string final_answer(std::string_view reply, const std::string& expected) {
  const std::optional<std::string> marked = marked_answer(reply);
  if (!value_of(expected))
    return std::string(bare(marked.value_or(split(trim(reply), '\n').back())));
  std::string text = marked.value_or(std::string(reply));
  // TeX writes a thousand as 1{,}000.
  for (std::size_t at = text.find("{,}"); at != text.npos; at = text.find("{,}", at))
    text.replace(at, 3, ",");
  const std::vector<std::string> numbers = numbers_in(text);
  if (marked) return numbers.size() == 1 ? numbers.front() : std::string(bare(text));
  return numbers.empty() ? "" : numbers.back();
}

bool is_same_answer(const std::string& given, const std::string& expected) {
  if (const auto number = value_of(expected)) return value_of(given) == number;
  return to_lower(bare(given)) == to_lower(bare(expected));
}

}  // namespace ikbench::quality
