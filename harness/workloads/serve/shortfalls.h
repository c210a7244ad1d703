#pragma once

// Where the work that was done is less than the work that was asked for.

#include <ikbench/interface.h>

#include <optional>
#include <string>

#include "harness/workloads/serve/level.h"

namespace ikbench::serve {

/// Says so if the server read only a part of any prompt. No figure can be believed then.
std::optional<std::string> describe_cut_prompts(const Level& level,
                                                const serving::Dialect& dialect);

/// Leaves the gates that depend on a reply's length UNPROVEN, if any was far too short.
void doubt_short_replies(const Level& level, Result& result);

/// Keeps every gate from passing, if a long prompt may have been cut unseen.
void doubt_uncounted_prompts(const Level& level, Result& result);

/// Keeps gates on the pace of tokens from passing, if the stream did not show that pace.
void doubt_unmeasured_decoding(const Level& level, Result& result);

/// Keeps every gate from passing, if the sending ended before the parameters' extent was reached.
/// `is_trace_cut` says that a trace has more rows than were read.
void doubt_shortened_load(const Level& level, const Parameters& parameters, bool is_trace_cut,
                          Result& result);

/// For a stage that sent nothing, or that lost more of its own requests than the case may.
void doubt_stages(const Level& level, double max_error_rate, Result& result);

}  // namespace ikbench::serve
