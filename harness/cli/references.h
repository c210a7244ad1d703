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

struct RunReference {
  evidence::Archive archive;
  Value manifest;
};

/// Newest first. Empty only for `latest` in a store that has no run.
std::vector<RunReference> find_runs(const std::string& reference,
                                    const std::filesystem::path& store);
/// The newest.
RunReference find_run(const std::string& reference, const std::filesystem::path& store);

/// Every run in a store or an export.
std::vector<RunReference> find_all(const std::filesystem::path& folder);
/// `file` is from file_for_name.
std::vector<RunReference> find_named(const std::filesystem::path& file,
                                     const std::filesystem::path& store);

/// The N of last:N, if the reference has that form.
std::optional<std::size_t> count_in_last(const std::string& reference);

/// Also takes last:N, which means the runs before `own`.
analysis::Baseline load_baseline(const std::vector<std::string>& references,
                                 const std::filesystem::path& store, const analysis::StoredRun& own,
                                 const analysis::KnownParameters& known);

/// The file that holds the id of a named baseline's record. Nothing if that cannot be a name.
std::optional<std::filesystem::path> file_for_name(const std::string& name,
                                                   const std::filesystem::path& store);
inline constexpr const char* kNamesFolder = ".baselines";

analysis::KnownParameters known_parameters(const Registry& registry);

}  // namespace ikbench::cli
