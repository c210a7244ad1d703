#pragma once

#include <optional>
#include <vector>

#include "harness/types/declaration.h"
#include "harness/types/result.h"
#include "harness/workloads/serve/level.h"

namespace ikbench::serve {

/// Fewer windows of time say too little about how windows differ.
inline constexpr std::size_t kFewestWindows = 6;

std::vector<MetricSpec> declare_metrics();

void add_metrics(const Level& level, std::optional<double> hourly_price, Result& result);

/// A row for each request, with times in seconds from the start of the load.
Artifact tabulate_requests(const Level& level);

}  // namespace ikbench::serve
