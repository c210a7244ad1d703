#include "harness/formats/loose_json.h"

#include <fmt/format.h>

#include <array>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/formats/saved_json.h"

namespace ikbench::formats {
namespace {

/// Rewrites what is loose and copies the rest, mistakes included, for parse_json to judge.
class Tightener {
 public:
  Tightener(std::string_view loose, std::size_t most_values)
      : rest_(loose), most_values_(most_values) {
    strict_.reserve(loose.size());
  }

  std::string run() {
    // parse_json gives up at this depth, so nothing after it is needed.
    while (!rest_.empty() && keys_.size() <= kDeepestJson) {
      if (rest_.front() == '"') {
        copy_string();
      } else if (!replace_non_finite()) {
        count_value();
        if (rest_.front() == '{') keys_.emplace_back();
        if (rest_.front() == '}' && !keys_.empty()) keys_.pop_back();
        strict_ += rest_.front();
        rest_.remove_prefix(1);
      }
    }
    return std::move(strict_);
  }

 private:
  /// Each value but the outermost follows a comma, or is the first in its brackets.
  void count_value() {
    if (rest_.front() == '[' || rest_.front() == '{') {
      const std::size_t next = rest_.find_first_not_of(" \t\r\n", 1);
      if (next == rest_.npos || rest_[next] == ']' || rest_[next] == '}') return;
    } else if (rest_.front() != ',') {
      return;
    }
    if (++values_ > most_values_)
      throw std::runtime_error("it is past the limit of " + count_of(most_values_, "value"));
  }

  bool replace_non_finite() {
    constexpr std::array<std::string_view, 4> kWords{"NaN", "-NaN", "Infinity", "-Infinity"};
    for (const std::string_view word : kWords) {
      if (!rest_.starts_with(word)) continue;
      strict_ += "null";
      rest_.remove_prefix(word.size());
      return true;
    }
    return false;
  }

  void copy_string() {
    std::size_t end = 1;
    while (end < rest_.size() && rest_[end] != '"') end += rest_[end] == '\\' ? 2 : 1;
    const std::string_view opened = rest_.substr(0, end);
    for (const char c : opened) {
      if (static_cast<unsigned char>(c) < ' ') {
        strict_ += fmt::format("\\u{:04x}", static_cast<int>(c));
      } else {
        strict_ += c;
      }
    }
    rest_.remove_prefix(opened.size());
    if (rest_.empty()) return;
    rest_.remove_prefix(1);
    if (rest_.starts_with(':') && !keys_.empty() && !keys_.back().insert(opened).second) {
      strict_ += kRepeatedKey;
    }
    strict_ += '"';
  }

  std::string_view rest_;
  std::size_t most_values_;
  std::size_t values_ = 1;
  std::string strict_;
  /// The keys so far of each open object.
  std::vector<std::set<std::string_view>> keys_;
};

}  // namespace

Json parse_loose_json(std::string_view text, std::size_t most_values) {
  refuse_other_encodings(text);
  const std::string utf8 = repair_utf8(text);
  return parse_saved_json(Tightener(utf8, most_values).run());
}

}  // namespace ikbench::formats
