#pragma once

// What a REF on the command line stands for. Everything here throws Mistake.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "harness/analysis/baseline.h"
#include "harness/core/workload.h"
#include "harness/evidence/archive.h"

namespace ikbench::cli {

struct Place {
  evidence::Archive archive;
  /// A record's, which has not been read. Absent for a whole store or export.
  std::optional<std::filesystem::path> file;
};

Place locate(const std::string& reference, const std::filesystem::path& store);

struct RunReference {
  evidence::Archive archive;
  Value manifest;
};

/// A run's own, a baseline's, or every one in a whole store or export. Newest first.
std::vector<RunReference> runs_at(const Place& place);
/// Empty only for `latest` in a store that has no run.
std::vector<RunReference> find_runs(const std::string& reference,
                                    const std::filesystem::path& store);
/// The newest.
RunReference find_run(const std::string& reference, const std::filesystem::path& store);

/// The N of last:N, if the reference has that form.
std::optional<std::size_t> count_in_last(const std::string& reference);

/// Also takes last:N, which means the runs before `own`.
analysis::Baseline load_baseline(const std::vector<std::string>& references,
                                 const std::filesystem::path& store, const analysis::StoredRun& own,
                                 const analysis::KnownParameters& known);

analysis::KnownParameters known_parameters(const Registry& registry);

}  // namespace ikbench::cli
