#pragma once

// Multiple-choice questions, whose choices are sent as A, B and so on.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/formats/prompt_file.h"

namespace ikbench::quality {

/// A row's answer is an index from 0, a choice's label or its text. Throws std::runtime_error if it
/// is none of those, or could mean two choices.
char right_letter(const formats::Row& row, const std::vector<formats::Choice>& choices);

/// Nothing if the reply makes no one choice.
std::optional<char> letter_chosen(std::string_view reply, const std::vector<std::string>& choices);

}  // namespace ikbench::quality
