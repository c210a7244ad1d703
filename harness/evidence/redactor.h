#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "harness/core/value.h"

namespace ikbench::evidence {

/// Takes secrets and the home folder out of text, in time linear in its length.
class Redactor {
 public:
  /// Hides the values of this process's variables whose names look secret, those of `also`
  /// whatever their names, and `secrets`. A value is left if it is shorter than 8 characters, or is
  /// part of one of `names` or of a word of the format: a record cannot be read without those.
  explicit Redactor(const std::map<std::string, std::string>& also = {},
                    const std::set<std::string>& secrets = {},
                    const std::set<std::string>& names = {});

  /// A variable's value becomes `${env.NAME}`, any other secret `[redacted]`, the home folder `~`.
  /// Redacting the result changes nothing.
  std::string text(std::string_view text) const;
  /// For a key or a metric's name. Plain lower-case words are the format's own, and are left.
  std::string name(std::string_view name) const;
  /// For a file. One that is not text loses only the variables' values.
  std::string file(std::string content) const;
  /// Redacts every string in the tree, and the string value of any key that ends in a secret word.
  Value tree(Value value) const;

 private:
  struct Secret {
    std::string value;
    std::string stand_in;
  };

  void add_secret(std::string_view variable, std::string_view value);
  bool hide_values(std::string& text) const;
  bool hide_home(std::string& text) const;
  void redact(std::string& text) const;
  void redact(Value& value, bool is_secret) const;

  std::vector<Secret> secrets_;
  std::string home_;
};

}  // namespace ikbench::evidence
