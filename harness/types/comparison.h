#pragma once

// One case set against its baseline: the data from which regression gates are judged.

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/types/declaration.h"
#include "harness/types/figure.h"
#include "harness/types/verdict.h"

namespace ikbench {

/// One statistic of one metric, on both sides.
struct Series {
  std::string metric;
  Statistic statistic = Statistic::Median;
  std::string unit;
  Better better = Better::Neither;
  /// Paired: a value for each block, on both sides. Stored: one for each earlier run, and one.
  std::vector<double> baseline;
  std::vector<double> candidate;
  /// Stored: the candidate's own interval. An exact value is both its ends.
  std::array<std::optional<double>, 2> own_interval;
  /// Stored: what the change is from, which is the earlier runs' geometric mean.
  std::optional<double> centre;
  /// The candidate over the baseline, less one, with its 95% interval for one comparison alone.
  /// Absent if a side has no value. From a baseline of zero it is infinite.
  std::optional<Figure> change;
  /// If those blocks ran both sides at once: the same for the blocks that ran each alone.
  std::vector<double> baseline_alone;
  std::vector<double> candidate_alone;

  /// "time", "time.p95".
  std::string name() const;
};

struct Comparison {
  enum class Kind {
    Paired,        ///< With the first variant, in interleaved blocks.
    Stored,        ///< With earlier runs.
    New,           ///< Only the candidate has the case. It does not count.
    Lost,          ///< Only the baseline has it.
    Inapplicable,  ///< There is no baseline, or it was measured on something else.
  };
  Kind kind = Kind::Paired;
  std::string case_id;
  std::string benchmark;
  /// For people: "variant base", "5 runs".
  std::string baseline;
  /// Why there are no series.
  std::string reason;
  /// How the things under test differ: "driver was 550.54, is 570.86".
  std::vector<std::string> differences;
  std::vector<Series> series;
  /// The records that it was made from.
  std::vector<std::string> sources;
  /// How it was made: the seed, the order of each block, and why it stopped.
  Json method;
  std::optional<std::string> evidence_id;

  const Series* find(std::string_view metric, Statistic statistic) const;
};

/// How many samples or operations of each side make one value of a paired series.
std::size_t operations_for_a_block(Statistic statistic);

std::string_view name_of(Comparison::Kind kind);

}  // namespace ikbench
