#pragma once

// A suite's figures over time, as reporters are given them.

#include <chrono>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/types/declaration.h"
#include "harness/types/figure.h"
#include "harness/types/revision.h"

namespace ikbench {

struct HistoryRun {
  std::string id;
  std::chrono::system_clock::time_point ended;
  std::optional<Revision> revision;
};

/// One metric of one case on one node.
struct Trend {
  struct Point {
    /// Its place in the history's runs.
    std::size_t run = 0;
    Figure figure;
    std::string evidence_id;
    /// It lies far from its neighbours, and started no new level.
    bool is_spike = false;
  };
  struct Step {
    /// The first at the new level.
    std::size_t point = 0;
    double before = 0;
    double after = 0;
    /// In the environment then: "the driver was 550.54, is 570.86".
    std::vector<std::string> changes;
    /// Only the newest run has brought it to light.
    bool is_new = false;
  };

  /// Empty for runs without that label.
  std::string node;
  std::string case_id;
  std::string metric;
  std::string unit;
  Better better = Better::Neither;
  /// Oldest first, and never empty.
  std::vector<Point> points;
  std::vector<Step> steps;
  /// Its last points lie far from its level, but are too few to be told from a spike.
  std::optional<Step> departure;

  bool is_worse(const Step& step) const {
    return better != Better::Neither && (step.after > step.before) != (better == Better::Higher);
  }
};

struct History {
  std::string suite;
  std::vector<HistoryRun> runs;
  /// Those with a step or a departure first.
  std::vector<Trend> trends;
  /// What holds for any of the runs, such as a debug build.
  std::set<std::string> limitations;
  /// Runs that could not be read.
  std::vector<std::string> faults;
};

}  // namespace ikbench
