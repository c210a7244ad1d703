#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "harness/evidence/archive.h"
#include "harness/evidence/entry.h"

namespace ikbench::evidence {

/// Every plan, run and fleet, newest first, with a run given its plan's suites and labels. It looks
/// only at the start of other records, so just after a fleet has written it is quicker than the
/// index.
std::vector<Entry> scan_manifests(const Archive& archive);

/// Scans each archive only once.
class ManifestScans {
 public:
  const std::vector<Entry>& of(const Archive& archive);

 private:
  std::map<std::filesystem::path, std::vector<Entry>> scans_;
};

}  // namespace ikbench::evidence
