#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/analysis/comparability.h"
#include "harness/evidence/manifests.h"
#include "harness/types/history.h"

namespace ikbench::analysis {

struct HistoryRules {
  /// As gates name them. With none, each case's main metric and those that gates judge.
  std::vector<std::string> metrics;
  /// By id. Left empty, it takes every case.
  std::function<bool(const std::string&)> takes_case;
  /// The smallest step worth telling, as a share.
  double tolerance = 0.02;
  /// If set, it is shown each run that could be read, in order.
  std::function<void(const JudgedRun&)> visit;
};

/// `runs` come oldest first, and each is dated by its figures. A case whose defining parameters
/// change starts a trend anew.
History trace_history(const evidence::Archive& archive, const std::vector<evidence::Manifest>& runs,
                      const HistoryRules& rules, const KnownParameters& known);

}  // namespace ikbench::analysis
