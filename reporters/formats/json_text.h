#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/base/json.h"

namespace ikbench::reporters {

/// An indented JSON object whose long lists are written an item at a time. As one tree, a large
/// fleet would take several times the memory of its text.
class JsonText {
 public:
  /// `heading` is not empty. Room that `most_bytes` sets aside costs nothing until it is written
  /// to, while growing would hold the text twice.
  explicit JsonText(Json::object_t heading, std::size_t most_bytes = 0)
      : text_(indented_json(std::move(heading))) {
    text_.reserve(most_bytes);
    text_.resize(text_.size() - kEnd.size());
  }

  template <typename Item, typename Describe>
  void add_list(std::string_view key, const std::vector<Item>& items, const Describe& describe) {
    text_.append(",\n  \"").append(key).append("\": [");
    for (const Item& item : items) {
      text_ += &item == items.data() ? "\n    " : ",\n    ";
      append_indented_json(text_, describe(item), 2);
    }
    text_ += items.empty() ? "]" : "\n  ]";
  }

  std::string text() && { return std::move(text_.append(kEnd)); }

 private:
  static constexpr std::string_view kEnd = "\n}\n";
  std::string text_;
};

}  // namespace ikbench::reporters
