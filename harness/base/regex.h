#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace ikbench {

/// A regular expression in RE2's syntax. It matches bytes, in time that is linear in the text.
class Regex {
 public:
  /// The whole match, then each group. One that took no part is empty.
  using Groups = std::vector<std::string_view>;

  /// Throws Mistake.
  explicit Regex(const std::string& pattern);

  std::size_t group_count() const;
  bool is_in(std::string_view text) const;
  /// The first match that starts at `from` or later.
  std::optional<Groups> search(std::string_view text, std::size_t from = 0) const;
  /// `with` takes the place of each match. In it, \1 stands for the first group.
  std::string replace(std::string text, const char* with) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace ikbench
