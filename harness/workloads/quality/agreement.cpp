#include "harness/workloads/quality/agreement.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "harness/base/digest.h"
#include "harness/base/text.h"

namespace ikbench::quality {

Output Output::of(const serving::Transcript& transcript) {
  Output output{transcript.text, sha256_of(transcript.text)};
  for (const serving::Token& token : transcript.tokens) {
    output.pieces.push_back(token.text);
    output.logprobs.push_back(token.logprob);
  }
  return output;
}

Value Output::to_value() const {
  return Value::Map{{"text", text},
                    {"digest", "sha256:" + digest},
                    {"pieces", pieces},
                    {"logprobs", logprobs},
                    {"correct", is_correct}};
}

Output Output::from_value(const Value& value) {
  Output output{value["text"].text(), split(value["digest"].text(), ':').back(),
                value["pieces"].texts()};
  for (const Value& each : value["logprobs"].list())
    output.logprobs.push_back(each.number_or_none().value_or(std::nan("")));
  if (output.logprobs.size() != output.pieces.size())
    throw std::runtime_error("the reference's record is malformed");
  if (!value["correct"].is_null()) output.is_correct = value["correct"].boolean();
  return output;
}

Agreement agreement_of(const Output& own, const Output& reference) {
  Agreement agreement{own.digest == reference.digest, 1};
  const auto shared = static_cast<std::size_t>(
      std::ranges::mismatch(own.pieces, reference.pieces).in1 - own.pieces.begin());
  for (std::size_t i = 0; i < shared; ++i) {
    if (const double gap = std::abs(own.logprobs[i] - reference.logprobs[i]); std::isfinite(gap))
      agreement.logprob_difference = std::max(agreement.logprob_difference.value_or(0), gap);
  }
  if (agreement.is_exact) return agreement;
  const auto ratio = [](std::size_t part, std::size_t whole) {
    // They do differ, even if only in what was redacted.
    return static_cast<double>(part) / static_cast<double>(std::max(whole, part + 1));
  };

  const std::string_view same(own.text.begin(),
                              std::ranges::mismatch(own.text, reference.text).in1);
  agreement.share = ratio(count_characters(same),
                          std::max(count_characters(own.text), count_characters(reference.text)));
  if (!own.pieces.empty() && !reference.pieces.empty() && own.pieces != reference.pieces)
    agreement.share = ratio(shared, std::max(own.pieces.size(), reference.pieces.size()));
  return agreement;
}

}  // namespace ikbench::quality
