#pragma once

#include <vector>

#include "harness/analysis/fleet.h"
#include "harness/evidence/manifests.h"

namespace ikbench::fleet {

/// Tells the first few nodes that failed since when, from their earlier runs.
void add_first_failures(JudgedRun& fleet, const std::vector<analysis::FleetMember>& members,
                        const analysis::KnownParameters& known, evidence::ManifestScans scans = {});

}  // namespace ikbench::fleet
