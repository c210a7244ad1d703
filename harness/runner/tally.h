#pragma once

#include <cstddef>
#include <vector>

#include "harness/runner/blocks.h"
#include "harness/stats/change.h"
#include "harness/types/comparison.h"

namespace ikbench::runner {

/// Samples or single operations; one for a single value, and none for a missing one.
std::size_t operations_in(const Reading& reading);

/// Builds one Series. Blocks join until each side has the operations that the statistic needs.
class Tally {
 public:
  Tally(const MetricSpec& spec, Statistic statistic)
      : series{spec.name, statistic, spec.unit, spec.better} {}

  /// `together` says how the block ran them.
  void add(const Readings& baseline, const Readings& candidate, bool together);

  /// How many blocks it takes to make `values` values, at the rate so far.
  double blocks_for(std::size_t values, std::size_t blocks_so_far) const;
  stats::Worse worse() const;
  stats::Estimate change(std::size_t comparisons) const;

  Series series;
  /// Of the gates on it.
  std::vector<double> tolerances;
  bool headline = false;
  /// Its values come from the blocks that run both sides at once, and the others only check it.
  bool is_shared = false;
  /// No third variant shares that CPU, so the longer of these two ends alone.
  bool is_only_pair = false;
  /// The last block gave it something.
  bool is_fed = false;

 private:
  double take_value(std::vector<Reading>& readings) const;
  double cost_of_sharing(double overlap);

  /// The lesser of the two values, in each shared block.
  std::vector<double> overlaps_;
  std::vector<Reading> baseline_;
  std::vector<Reading> candidate_;
  std::size_t operations_ = 0;
};

}  // namespace ikbench::runner
