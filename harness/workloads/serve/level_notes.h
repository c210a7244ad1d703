#pragma once

// What a reader must be told about a level, beside its figures.

#include <ikbench/result.h>

#include <cstdint>
#include <optional>
#include <string>

#include "harness/workloads/serve/level.h"

namespace ikbench::serve {

/// "3 of 40 requests failed: HTTP 429 (2); the stream held no token (1)".
std::string describe_failures(const Level& level);

/// Notes what the prefix cache did. It is an error if that served a prompt that was to be cold.
void note_cache(const Level& level, const serving::Dialect& dialect, Result& result);

/// Whether one of our own threads had no time to spare.
bool is_client_saturated(const Level& level);
/// Says so if our own threads were what held the load back.
std::optional<std::string> describe_slow_client(const Level& level);

/// Notes what keeps its timings from meaning what they seem to.
void note_timing(const Level& level, Result& result);

/// Notes lengths that differ from those asked for, and how tokens were counted.
void note_tokens(const Level& level, Result& result);

/// Names the slowest of several URLs, if it is far behind.
void note_uneven_servers(const Level& level, Result& result);

}  // namespace ikbench::serve
