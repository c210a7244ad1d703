#pragma once

// The few causes behind a run that could not do its work, to be told first and once.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/types/judged_run.h"

namespace ikbench::reporters {

/// Stands in for the reason of a case or a gate that a cause stopped.
inline constexpr const char* kSeeCause = "see the cause above";

struct Cause {
  std::string text;
  /// Empty if the text says it, or nothing can.
  std::string next_step;
  /// "4 gates and 3 cases (pinned, sweep/size:4KiB)".
  std::string stopped;
  /// It explains the run's verdict, and so may stand beside it. Only the first cause can.
  bool is_headline = false;
  /// Of the first gate that it stopped and that is not optional, if there is one.
  SourcePosition position;
};

/// A run with its causes taken out. It refers to the run that it was made from.
class ExplainedRun {
 public:
  explicit ExplainedRun(const JudgedRun& run);

  /// Errors first, and then those that stopped the most. None for a run that exits 0, or a fleet.
  const std::vector<Cause>& causes() const { return causes_; }
  /// The run with kSeeCause for those reasons, and one verdict for each gate that they stopped.
  /// Count the results of the run itself, not of this.
  const JudgedRun& rest() const { return rest_ ? *rest_ : run_; }
  /// The benchmarks of which the causes stopped every case.
  const std::set<std::string>& stopped_benchmarks() const { return stopped_benchmarks_; }

 private:
  const JudgedRun& run_;
  std::vector<Cause> causes_;
  std::optional<JudgedRun> rest_;
  std::set<std::string> stopped_benchmarks_;
};

}  // namespace ikbench::reporters
