#pragma once

// Which run stands for each node of a fleet. Everything here throws Mistake.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "harness/analysis/fleet.h"
#include "harness/cli/commands.h"
#include "harness/evidence/record.h"

namespace ikbench::cli {

/// In the order of their names.
std::vector<analysis::FleetMember> gather_fleet(const FleetOptions& options,
                                                const std::filesystem::path& store);

/// The record of a run on Slurm, which knows of the nodes that left none.
evidence::Draft draft_fleet(const std::vector<analysis::FleetMember>& members,
                            const JudgedRun& fleet, const analysis::FleetRules& rules);
std::vector<analysis::FleetMember> members_in(const Value& record,
                                              const evidence::Archive& archive);
analysis::FleetRules rules_in(const Value& record);

/// Tells, of what has failed on the bad nodes, since when their earlier runs show it.
void add_onsets(JudgedRun& fleet, const std::vector<analysis::FleetMember>& members,
                const analysis::KnownParameters& known);

}  // namespace ikbench::cli
