#pragma once

#include <filesystem>
#include <vector>

#include "harness/analysis/fleet.h"
#include "harness/cli/commands.h"
#include "harness/evidence/manifests.h"

namespace ikbench::cli {

/// The nodes that `ikbench fleet` is asked about, by name, each with its run or why it has none.
/// Throws Mistake.
std::vector<analysis::FleetMember> gather_fleet(const FleetOptions& options,
                                                const std::filesystem::path& store,
                                                evidence::ManifestScans& scans);

}  // namespace ikbench::cli
