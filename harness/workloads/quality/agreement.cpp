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

Json Output::to_json() const {
  return Json{{"text", text},
              {"digest", "sha256:" + digest},
              {"pieces", pieces},
              {"logprobs", logprobs},
              {"correct", is_correct}};
}

Output Output::from_json(const Json& value) {
  Output output{as_text(value, "text"), split(as_text(value, "digest"), ':').back(),
                as_texts(value, "pieces")};
  for (const Json& each : as_list(value, "logprobs"))
    output.logprobs.push_back(optional_number(each).value_or(std::nan("")));
  if (output.logprobs.size() != output.pieces.size())
    throw std::runtime_error("the reference's record is malformed");
  if (!lookup(value, "correct").is_null()) output.is_correct = as_bool(value, "correct");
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
