#include "harness/cli/commands.h"
#include "harness/cli/fleet_record.h"
#include "harness/cli/onsets.h"
#include "harness/cli/outputs.h"
#include "harness/cli/references.h"
#include "harness/evidence/citations.h"
#include "harness/evidence/store.h"

namespace ikbench::cli {

namespace {

int report_fleet(const Value& record, const evidence::Archive& archive, Outputs& outputs,
                 const Registry& registry) {
  const std::vector<analysis::FleetMember> members = members_in(record, archive);
  const analysis::KnownParameters known = known_parameters(registry);
  JudgedRun fleet = analysis::judge_fleet(members, rules_in(record), known);
  fleet.id = record["evidence_id"].text();
  fleet.duration = Seconds(record["data"]["duration"].number());
  if (record["data"]["verdict"] == Value(name_of(Outcome::Interrupted))) {
    fleet.outcome = Outcome::Interrupted;
    fleet.exit_code = static_cast<int>(record["data"]["exit_code"].integer());
  }
  add_onsets(fleet, members, known);
  outputs.open({});
  return exit_code_for(fleet, outputs.write(fleet, archive.folder().lexically_normal()));
}

}  // namespace

int report(const ReportOptions& options, const Registry& registry) {
  Outputs outputs(options.reports);
  const Place place = locate(options.run, evidence::runs_folder(options.runs_dir));
  if (const Value record = place.file ? evidence::read_record(*place.file) : Value();
      evidence::role_of(record) == "fleet")
    return report_fleet(record, place.archive, outputs, registry);
  const auto [archive, manifest] = runs_at(place).front();
  if (options.run == "latest") {
    if (const std::optional<Value> fleet =
            latest_fleet_with(manifest["evidence_id"].text(), archive))
      return report_fleet(*fleet, archive, outputs, registry);
  }
  const analysis::StoredRun stored = analysis::read_run(archive, manifest);
  outputs.open({});
  return exit_code_for(stored.run, outputs.write(stored.run, archive.folder().lexically_normal()));
}

}  // namespace ikbench::cli
