#pragma once

// The frame and the parts that every HTML report shares.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reporters/html/markup.h"
#include "reporters/layout.h"

namespace ikbench::reporters {

/// A whole file, which runs no script and fetches nothing. It opens with `verdict` and `title`.
std::string page(Tone tone, std::string_view verdict, const std::string& title,
                 const std::string& summary, const Html& body);

/// Nothing if the body is empty.
Html section(std::string_view title, const Html& body);

/// The style sheet's class for it, and the sign that says the same without colour.
std::string_view class_of(Tone tone);
std::string_view sign_of(Tone tone);
Html badge(Tone tone, std::string_view word);

/// A record's id, cut short for the eye alone: a click selects all of it.
Html evidence(const std::optional<std::string>& id);

/// Text that links to the row with that id, if there is one.
Html link(const std::optional<std::string>& id, std::string_view text);

/// A line for each.
Html lines(const std::vector<std::string>& texts);

class HtmlTable {
 public:
  explicit HtmlTable(const std::vector<Html>& headings);

  /// Counts a row, and says whether there is room for it.
  bool takes_row() { return ++rows_ <= kMostRows; }
  /// Links can lead to a row with an id.
  void add(const std::vector<Html>& cells, const std::optional<std::string>& id = std::nullopt);
  /// Nothing if it has no rows.
  Html finish() const;

 private:
  /// A browser lays this many out in about a second.
  static constexpr std::size_t kMostRows = 5000;
  Html head_;
  Html body_;
  std::size_t rows_ = 0;
};

}  // namespace ikbench::reporters
