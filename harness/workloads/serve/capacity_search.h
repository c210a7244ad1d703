#pragma once

#include <functional>
#include <optional>

namespace ikbench::serve {

struct Range {
  double from = 1;
  double to = 1;
  /// The loads are whole numbers.
  bool whole = false;
};

struct Bracket {
  /// Every load tried below the first passed, and every one tried above the second failed.
  std::optional<double> passed;
  std::optional<double> failed;
};

/// Doubles the load from the bottom of the range until one fails, and then halves the gap until it
/// is within 5%, or no whole number is left in it. It never tries more than twice a load that
/// passed.
Bracket search_capacity(const Range& range, const std::function<bool(double load)>& passes);

/// The most loads that it can try.
int most_levels(const Range& range);

}  // namespace ikbench::serve
