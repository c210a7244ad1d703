#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/evidence/archive.h"
#include "harness/evidence/entry.h"

namespace ikbench::evidence {

/// A plan, a run or a fleet, with what tells when it was made. Times are as records spell them.
struct Manifest : Entry {
  /// When it ended by its writer's clock.
  std::string stated;
  /// How recent its figures are: `ended`, less any time for which the run lay stopped.
  std::string measured;
  /// When its file was written, unless that too lies in the future. A copy may have changed it.
  std::optional<std::string> stored;
  /// It is dated later than now.
  bool is_in_future = false;
  /// Its file's time bears out its date, so neither is wrong.
  bool is_confirmed = false;
};

Manifest read_manifest(const std::string& id, const std::filesystem::path& file);

/// Every fleet and every run, with the most recent figures first. A run is given its plan's suites
/// and labels, and appears once: by its last manifest, or by its plan if it has none. This looks
/// only at the start of other records, so just after a fleet has written it is quicker than the
/// index.
std::vector<Manifest> scan_manifests(const Archive& archive);

/// Scans each archive only once.
class ManifestScans {
 public:
  const std::vector<Manifest>& of(const Archive& archive);

 private:
  std::map<std::filesystem::path, std::vector<Manifest>> scans_;
};

}  // namespace ikbench::evidence
