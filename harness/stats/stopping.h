#pragma once

#include <span>

namespace ikbench::stats {

/// The default stopping rule: whether the median of these positive samples, given in the order
/// taken, is known closely enough. Cheap enough to ask after every sample.
bool is_settled(std::span<const double> samples);

}  // namespace ikbench::stats
