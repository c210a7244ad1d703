#pragma once

#include <optional>

namespace ikbench::stats {

/// A value and its 95% interval. An absent end is open: there is too little data to place it.
struct Estimate {
  double value = 0;
  std::optional<double> low;
  std::optional<double> high;
};

}  // namespace ikbench::stats
