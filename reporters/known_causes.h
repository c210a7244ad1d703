#pragma once

// The reasons that a first run most often meets. A record keeps a reason only as text, so they are
// known by how they begin. tests/e2e/test_reports_causes.py holds each to the real message.

#include <string>
#include <string_view>

namespace ikbench::reporters {

/// Of a case's reason, or of a limitation where the CPU stood in.
bool says_no_gpu(std::string_view reason);

/// Equal for two reasons that tell of one cause.
std::string cause_key(std::string_view reason);

/// The reason, in the words for a headline.
std::string cause_text(std::string_view reason);

/// Empty for a reason that is not known here. Most of those give their own.
std::string_view next_step_for(std::string_view reason);

}  // namespace ikbench::reporters
