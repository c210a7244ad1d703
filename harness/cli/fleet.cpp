#include "harness/cli/commands.h"
#include "harness/cli/fleet_members.h"
#include "harness/cli/onsets.h"
#include "harness/cli/outputs.h"
#include "harness/cli/references.h"
#include "harness/evidence/store.h"

namespace ikbench::cli {

int fleet(const FleetOptions& options, const Registry& registry) {
  Outputs outputs(options.reports);
  const std::filesystem::path store = evidence::runs_folder(options.runs_dir).lexically_normal();
  evidence::ManifestScans scans;
  const auto [members, notes] = gather_fleet(options, store, scans);
  outputs.open({});
  const analysis::KnownParameters known = known_parameters(registry);
  JudgedRun judged =
      analysis::judge_fleet(members, {options.allowed_missing, options.allow_unproven}, known);
  judged.limitations.insert(judged.limitations.begin(), notes.begin(), notes.end());
  add_onsets(judged, members, known, std::move(scans));
  return exit_code_for(judged, outputs.write(judged, store));
}

}  // namespace ikbench::cli
