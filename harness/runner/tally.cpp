#include "harness/runner/tally.h"

#include <algorithm>
#include <cmath>

#include "harness/gates/regression.h"
#include "harness/runner/pooling.h"
#include "harness/stats/spread.h"

namespace ikbench::runner {

std::size_t operations_in(const Reading& reading) {
  if (const auto* samples = std::get_if<Samples>(&reading)) return samples->size();
  if (const auto* many = std::get_if<Distribution>(&reading)) return many->count();
  return std::holds_alternative<Missing>(reading) ? 0 : 1;
}

void Tally::add(const Readings& baseline, const Readings& candidate, bool together) {
  if (together && !is_shared) return;
  const auto a = baseline.find(series.metric);
  const auto b = candidate.find(series.metric);
  is_fed = a != baseline.end() && b != candidate.end() && operations_in(a->second) > 0 &&
           operations_in(b->second) > 0;
  if (!is_fed) return;
  baseline_.push_back(a->second);
  candidate_.push_back(b->second);
  operations_ += std::min(operations_in(a->second), operations_in(b->second));
  if (operations_ < operations_for_a_block(series.statistic)) return;
  operations_ = 0;
  const double from = take_value(baseline_);
  const double to = take_value(candidate_);
  if (!std::isfinite(from + to)) return;  // Vetting will make that an error.
  const bool only_checks = is_shared && !together;
  const double cost = together && is_only_pair ? cost_of_sharing(std::min(from, to)) : 0;
  (only_checks ? series.baseline_alone : series.baseline).push_back(from - cost);
  (only_checks ? series.candidate_alone : series.candidate).push_back(to - cost);
}

/// Switches and cold caches cost both variants the same for as long as both run. Left in, that
/// would make every change look smaller. The shorter one shows what share of the overlap it is.
double Tally::cost_of_sharing(double overlap) {
  // More than this is a fight for a cache, which does not cost both the same.
  constexpr double kLargestShare = 0.2;
  overlaps_.push_back(overlap);
  const double shared = stats::median(overlaps_);
  if (series.baseline_alone.empty() || shared <= 0) return 0;
  const double alone =
      std::min(stats::median(series.baseline_alone), stats::median(series.candidate_alone));
  return overlap * std::clamp(1 - alone / shared, 0.0, kLargestShare);
}

double Tally::take_value(std::vector<Reading>& readings) const {
  const Reading all = pool(std::exchange(readings, {}), series.better);
  return records::figures_of(all, true).at(series.statistic).value;
}

double Tally::blocks_for(std::size_t values, std::size_t blocks_so_far) const {
  const double made = static_cast<double>(series.baseline.size()) +
                      static_cast<double>(operations_) /
                          static_cast<double>(operations_for_a_block(series.statistic));
  return made > 0 ? static_cast<double>(values * blocks_so_far) / made : 0;
}

stats::Worse Tally::worse() const {
  return series.better == Better::Higher ? stats::Worse::Down : stats::Worse::Up;
}

stats::Estimate Tally::change(std::size_t comparisons) const {
  if (series.baseline.empty()) return {};
  const Figure change = gates::change_of(series, Comparison::Kind::Paired, comparisons);
  return {change.value, change.low, change.high};
}

}  // namespace ikbench::runner
