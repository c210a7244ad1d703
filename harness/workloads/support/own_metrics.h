#pragma once

// The `metrics` parameter: the figures that a program prints itself.

#include <ikbench/interface.h>

#include <string>
#include <vector>
#include "harness/base/regex.h"

namespace ikbench::process {

struct OwnMetric {
  MetricSpec spec;
  /// The keys and list positions that lead to the number.
  std::vector<std::string> path;
  /// The program's unit, in base units.
  double scale = 1;
  /// In place of `path`: its first group is the number.
  std::optional<Regex> regex;

  /// The value in base units. Throws std::runtime_error, saying what the JSON has instead.
  double read(const Json& json) const;
  /// The same from the last match of `regex`. Nothing if there is none.
  std::optional<double> find_in_text(std::string_view text) const;
};

struct OwnMetrics {
  std::vector<OwnMetric> metrics;
  std::vector<Problem> problems;

  /// `built_in` and then these. The first of these says more than the last of those, and so takes
  /// its place in the console's table.
  std::vector<MetricSpec> after(std::vector<MetricSpec> built_in) const;
};

/// `built_in` are the metrics whose names are taken.
OwnMetrics read_own_metrics(const Json& parameter, const std::vector<MetricSpec>& built_in);

/// The JSON Schema of the parameter.
Json own_metrics_schema();

}  // namespace ikbench::process
