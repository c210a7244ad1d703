#pragma once

// Charts as inline SVG. Lines differ in shape as well as in colour.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "harness/types/figure.h"
#include "reporters/html/markup.h"
#include "reporters/html/scale.h"

namespace ikbench::reporters {

/// A figure with its interval, and the way to its record.
struct Mark {
  Figure figure;
  /// Shown under the pointer.
  std::string tip;
  /// The id of the row that a click leads to.
  std::optional<std::string> target;
  bool is_hollow = false;
  /// Written beside it, on a line that is not crowded.
  std::string label;
};

/// A limit, drawn across the chart.
struct Rule {
  double value = 0;
  std::string label;
  bool operator==(const Rule&) const = default;
};

struct LineChart {
  struct Line {
    std::string name;
    /// By x, in the order in which they are joined.
    std::vector<std::pair<double, Mark>> marks;
  };
  /// So many can be told apart without colour.
  static constexpr std::size_t kMostLines = 8;

  std::string title;
  Axis x;
  Axis y;
  std::vector<Line> lines;
  std::vector<Rule> x_rules;
  std::vector<Rule> y_rules;
};

/// Figures of one unit, a row each.
struct RowChart {
  struct Row {
    std::string name;
    Mark mark;
    std::string note;
  };
  static constexpr std::size_t kMostRows = 40;

  std::string title;
  Axis x;
  std::vector<Row> rows;
  std::vector<Rule> rules;
};

Html draw(const LineChart& chart);
Html draw(const RowChart& chart);

/// Charts side by side, as many as a page can bear.
class Gallery {
 public:
  template <typename Chart>
  void add(const Chart& chart) {
    if (++count_ <= kMostCharts) charts_ += draw(chart);
  }
  /// Nothing if it has none.
  Html finish(bool has_intervals = true) const;

 private:
  static constexpr std::size_t kMostCharts = 48;
  Html charts_;
  std::size_t count_ = 0;
};

}  // namespace ikbench::reporters
