#pragma once

#include <cstdint>

namespace ikbench::stats {

/// The half-width of a 95% interval, in standard errors, when the variance is known.
inline constexpr double kNormalCritical = 1.959963984540054;

/// The same when the variance is estimated with `freedom` degrees of freedom, at least one.
double t_critical(std::uint64_t freedom);

/// The value that Student's t exceeds with probability `tail`.
double t_beyond(double tail, std::uint64_t freedom);

}  // namespace ikbench::stats
