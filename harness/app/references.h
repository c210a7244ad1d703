#pragma once

// What a REF on the command line stands for. Everything here throws Mistake.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "harness/analysis/baseline.h"
#include "harness/app/observer.h"
#include "harness/evidence/archive.h"
#include "harness/types/registry.h"

namespace ikbench::app {

struct Place {
  evidence::Archive archive;
  /// A record's, which has not been read. Absent for a whole store or export.
  std::optional<std::filesystem::path> file;
};

struct RunReference {
  evidence::Archive archive;
  Json manifest;
};

/// A run's own, a baseline's, or every one in a whole store or export. Newest first.
std::vector<RunReference> runs_at(const Place& place);
/// The N of last:N, if the reference has that form.
std::optional<std::size_t> count_in_last(const std::string& reference);

/// Looks references up in one store.
class References {
 public:
  References(std::filesystem::path store, Observer& observer)
      : store_(std::move(store)), observer_(observer) {}

  const std::filesystem::path& store() const { return store_; }

  Place locate(const std::string& reference) const;
  /// Empty only for `latest` in a store that has no run.
  std::vector<RunReference> find_runs(const std::string& reference) const;
  /// The newest.
  RunReference find_run(const std::string& reference) const;
  /// Also takes last:N, which means the runs before `own`.
  analysis::Baseline load_baseline(const std::vector<std::string>& references,
                                   const records::StoredRun& own,
                                   const analysis::KnownParameters& known) const;

 private:
  std::filesystem::path store_;
  Observer& observer_;
};

analysis::KnownParameters known_parameters(const Registry& registry);

}  // namespace ikbench::app
