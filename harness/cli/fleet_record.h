#pragma once

// The record that `--slurm` leaves, from which its verdict can be given again.

#include <optional>
#include <string>
#include <vector>

#include "harness/analysis/fleet.h"
#include "harness/evidence/record.h"

namespace ikbench::cli {

evidence::Draft draft_fleet(const std::vector<analysis::FleetMember>& members,
                            const JudgedRun& fleet, const analysis::FleetRules& rules);
std::vector<analysis::FleetMember> members_in(const Value& record,
                                              const evidence::Archive& archive);
analysis::FleetRules rules_in(const Value& record);

/// The archive's latest such record, if it cites that run.
std::optional<Value> latest_fleet_with(const std::string& run, const evidence::Archive& archive);

}  // namespace ikbench::cli
