#include "harness/workloads/burn/timeline.h"

#include <algorithm>

namespace ikbench::burn {

void Timeline::add(Seconds at, double value, double weight) {
  Bin& bin = bins_[static_cast<std::size_t>(std::clamp(at / bin_, 0.0, kBins - 1.0))];
  bin.sum += value * weight;
  bin.weight += weight;
  highest_ = std::max(value, highest_.value_or(value));
}

Plot::Line Timeline::line() const {
  Plot::Line line;
  for (std::size_t bin = 0; bin < kBins; ++bin) {
    const std::optional<double> value = mean_of(bin, bin + 1);
    if (!value) continue;
    line.x.push_back((static_cast<double>(bin) + 0.5) * bin_.count());
    line.y.push_back(*value);
  }
  return line;
}

std::optional<double> Timeline::mean_of(std::size_t first, std::size_t end) const {
  Bin all;
  for (std::size_t bin = first; bin < end; ++bin) {
    all.sum += bins_[bin].sum;
    all.weight += bins_[bin].weight;
  }
  return all.weight > 0 ? std::optional(all.sum / all.weight) : std::nullopt;
}

}  // namespace ikbench::burn
