#pragma once

#include <ikbench/distribution.h>

#include "harness/stats/windowed.h"

namespace ikbench {

/// Its windows with each bucket's edges, which are kept between its `min` and `max`.
std::vector<stats::Window> histograms_of(const Distribution& distribution);

}  // namespace ikbench
