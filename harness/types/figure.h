#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "harness/types/verdict.h"

namespace ikbench {

/// One statistic of a metric.
struct Figure {
  double value = 0;
  std::optional<std::uint64_t> n;
  /// Exact metrics, minima and maxima have none. An absent end is open.
  bool has_interval = false;
  std::optional<double> low;
  std::optional<double> high;
};

/// As gates and reports name a statistic: "time" for the median, and otherwise "time.p95".
std::string metric_key(std::string_view metric, Statistic statistic);

/// "24.9 GB/s [24.7, 25.1]": the ends have units if their scale differs. An open end is "?".
std::string format_figure(const Figure& figure, std::string_view unit, int digits = 3);

/// A relative change: "+5.2% [+4.1%, +6.0%]".
std::string format_change(const Figure& change);

}  // namespace ikbench
