#pragma once

#include <ikbench/units.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace ikbench::serving {

/// When to send `count` requests, from zero. The gaps are gamma-distributed with `shape`: 1 is a
/// Poisson process, less is burstier, and none is constant. They are scaled so that their mean is
/// exactly 1 / `rate`, since a short run would otherwise offer another load than it was given.
std::vector<Seconds> schedule_arrivals(std::size_t count, double rate, std::optional<double> shape,
                                       std::uint64_t seed);

}  // namespace ikbench::serving
