#include "harness/types/comparison.h"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace ikbench {
namespace {

constexpr std::array<std::string_view, 5> kKinds{"paired", "stored", "new", "lost", "inapplicable"};

}  // namespace

std::string Series::name() const {
  return metric_key(metric, statistic);
}

const Series* Comparison::find(std::string_view metric, Statistic statistic) const {
  const auto found = std::ranges::find_if(series, [&](const Series& each) {
    return each.metric == metric && each.statistic == statistic;
  });
  return found == series.end() ? nullptr : &*found;
}

std::size_t operations_for_a_block(Statistic statistic) {
  // For a tail, as many as close its own interval.
  if (statistic == Statistic::P95) return 72;
  if (statistic == Statistic::P99) return 368;
  return statistic == Statistic::Median ? 1 : 6;
}

std::string_view name_of(Comparison::Kind kind) {
  return kKinds.at(static_cast<std::size_t>(kind));
}

Comparison::Kind comparison_kind_named(std::string_view name) {
  const auto* found = std::ranges::find(kKinds, name);
  if (found == kKinds.end()) throw std::runtime_error("a comparison is of an unknown kind");
  return static_cast<Comparison::Kind>(found - kKinds.begin());
}

}  // namespace ikbench
