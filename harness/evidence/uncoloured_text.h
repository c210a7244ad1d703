#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "harness/evidence/secret_patterns.h"

namespace ikbench::evidence {

/// Text as a terminal shows it: without colour codes, whether raw or escaped as in `\x1b[1m`.
class UncolouredText {
 public:
  /// `original` must outlive this.
  explicit UncolouredText(std::string_view original);

  bool had_codes() const { return !gaps_.empty(); }
  std::string_view text() const { return had_codes() ? plain_ : original_; }
  /// Where a span of text() lies in the original. Codes at either end are outside it.
  Span in_original(Span span) const;

 private:
  struct Gap {
    /// In text().
    std::size_t at = 0;
    /// The bytes taken out here and before.
    std::size_t removed = 0;
  };

  std::string_view original_;
  std::string plain_;
  std::vector<Gap> gaps_;
};

}  // namespace ikbench::evidence
