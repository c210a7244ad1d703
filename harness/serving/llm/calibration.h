#pragma once

#include <cstdint>

#include "harness/serving/llm/server.h"
#include "harness/serving/llm/synthetic_text.h"

namespace ikbench::serving {

/// How a server counts a prompt.
struct Calibration {
  enum class Source { Tokeniser, Usage, Assumed };

  Source source = Source::Assumed;
  SyntheticText text;
  /// What a prompt costs beside its words: the chat template, and special tokens.
  std::int64_t overhead = 0;
};

/// Every prompt starts with this word, since templates treat a leading space in different ways.
/// It is part of the overhead.
inline constexpr const char* kOpening = "Note";

/// Sends one or two short requests. Throws std::runtime_error if the server answers none.
Calibration calibrate(Server& server, std::uint64_t seed);

}  // namespace ikbench::serving
