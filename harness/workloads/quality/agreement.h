#pragma once

#include <ikbench/json.h>

#include <optional>
#include <string>
#include <vector>

#include "harness/serving/llm/transcript.h"

namespace ikbench::quality {

/// One greedy answer, as a record keeps it for later runs to be compared with.
struct Output {
  std::string text;
  /// Of the text as it was sent, since a record's is redacted.
  std::string digest;
  /// Empty without logprobs.
  std::vector<std::string> pieces;
  std::vector<double> logprobs;
  /// For a task.
  std::optional<bool> is_correct;

  static Output of(const serving::Transcript& transcript);
  Json to_json() const;
  /// Throws std::runtime_error.
  static Output from_json(const Json& value);
};

struct Agreement {
  bool is_exact = false;
  /// The place of the first difference, over the longer length: in tokens if both sides give them,
  /// and otherwise in characters.
  double share = 0;
  /// The largest, before that place.
  std::optional<double> logprob_difference;
};

Agreement agreement_of(const Output& own, const Output& reference);

}  // namespace ikbench::quality
