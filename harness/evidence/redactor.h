#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "harness/core/value.h"

namespace ikbench::evidence {

/// Takes secrets and the home folder out of text, in time linear in its length.
class Redactor {
 public:
  /// Hides the values of this process's variables whose names look secret, and of `also`,
  /// whatever their names. Values shorter than 8 characters are left.
  explicit Redactor(const std::map<std::string, std::string>& also = {});

  std::string text(std::string_view text) const;
  /// Redacts every string in the tree, and the string value of any key that ends in a secret word.
  Value tree(Value value) const;
};

}  // namespace ikbench::evidence
