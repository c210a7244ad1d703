#pragma once

// Which of a node's runs is its latest, when a clock may have been wrong.

#include <string>
#include <vector>

#include "harness/evidence/manifests.h"

namespace ikbench::fleet {

struct LatestRun {
  /// Null if no run can stand for the node. `absence` then says why.
  const evidence::Manifest* run = nullptr;
  std::string absence;
  /// Of a date that cannot be right, if that does not show in `absence`.
  std::string note;
};

/// `runs` are one node's, in the order of scan_manifests. No date lets a pass hide a failure that
/// was stored after it, and a run dated in the future never counts as a pass.
LatestRun choose_latest(const std::vector<evidence::Manifest>& runs);

/// "the run ev_3fa9c1 is dated 2031-01-01 02:00:00 UTC, which is in the future".
std::string describe_future_date(const evidence::Manifest& run);

}  // namespace ikbench::fleet
