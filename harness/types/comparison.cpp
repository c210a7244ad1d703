#include "harness/types/comparison.h"

#include <algorithm>

#include "harness/base/fields.h"
#include "harness/stats/quantile.h"

namespace ikbench {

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
  if (const auto share = tail_share_of(statistic)) return stats::samples_to_close(*share);
  return statistic == Statistic::Median ? 1 : 6;
}

std::string_view name_of(Comparison::Kind kind) {
  return name_among(kind, {"paired", "stored", "new", "lost", "inapplicable"});
}

}  // namespace ikbench
