#pragma once

// Whether a server read all of a prompt.

#include <cstdint>
#include <vector>

#include "harness/serving/llm/exchange.h"

namespace ikbench::serving {

/// No tokeniser makes fewer tokens of ordinary text.
std::int64_t least_tokens_in(const std::vector<Message>& messages);

/// Whether the server counted less than `share` of the tokens that were due.
bool is_prompt_cut(const Exchange& exchange, std::int64_t due, double share);

}  // namespace ikbench::serving
