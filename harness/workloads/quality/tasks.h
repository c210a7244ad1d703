#pragma once

// Questions with known answers, such as GSM8K's.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "harness/formats/prompt_file.h"

namespace ikbench::quality {

struct Task {
  formats::Prompt prompt;
  /// For a multiple-choice question, the right choice's letter.
  std::string answer;
  /// Their texts, from A on.
  std::vector<std::string> choices;
};

/// The first `most` of a file. Throws std::runtime_error, naming the line.
std::vector<Task> read_tasks(const std::string& path, std::size_t most);

/// What follows `####`, or else the last boxed value. Failing both, the last number if a number is
/// `expected`, and otherwise the last line.
std::string final_answer(std::string_view reply, const std::string& expected);

bool is_right(std::string_view reply, const Task& task);

/// Numbers and fractions by their value, and words in any letter case.
bool is_same_answer(const std::string& given, const std::string& expected);

}  // namespace ikbench::quality
