#include "harness/cli/commands.h"
#include "harness/cli/fleet_record.h"
#include "harness/cli/outputs.h"
#include "harness/cli/references.h"
#include "harness/evidence/citations.h"
#include "harness/evidence/store.h"

namespace ikbench::cli {

namespace {

int report_fleet(const Value& record, const evidence::Archive& archive, Outputs& outputs,
                 const Registry& registry) {
  const JudgedRun fleet = replay_fleet(record, archive, known_parameters(registry));
  outputs.open({});
  return exit_code_for(fleet, outputs.write(fleet, archive.folder().lexically_normal()));
}

}  // namespace

int report(const ReportOptions& options, const Registry& registry) {
  Outputs outputs(options.reports);
  const std::filesystem::path store = evidence::runs_folder(options.runs_dir);
  if (options.run == "latest") {
    const evidence::Archive archive(store);
    if (const std::optional<Value> fleet = latest_fleet(archive))
      return report_fleet(*fleet, archive, outputs, registry);
  }
  const Place place = locate(options.run, store);
  if (const Value record = place.file ? evidence::read_record(*place.file) : Value();
      evidence::role_of(record) == "fleet")
    return report_fleet(record, place.archive, outputs, registry);
  const auto [archive, manifest] = runs_at(place).front();
  const analysis::StoredRun stored = analysis::read_run(archive, manifest);
  outputs.open({});
  return exit_code_for(stored.run, outputs.write(stored.run, archive.folder().lexically_normal()));
}

}  // namespace ikbench::cli
