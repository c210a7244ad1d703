#pragma once

// How a load and its latencies moved as time went on.

#include <ikbench/result.h>

#include "harness/workloads/serve/level.h"

namespace ikbench::serve {

/// The metrics of drift, and a finding for a latency that has clearly risen.
void add_drift(const Level& level, Result& result);

/// An empty plot over the level's time, with its stages marked.
Plot plot_over_time(const Level& level, std::string title, Plot::Axis y);

/// Of the load and the latencies, unless there are too few requests.
void add_plots(const Level& level, Result& result);

}  // namespace ikbench::serve
