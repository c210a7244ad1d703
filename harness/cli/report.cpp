#include "harness/cli/commands.h"
#include "harness/cli/outputs.h"
#include "harness/cli/references.h"
#include "harness/evidence/store.h"

namespace ikbench::cli {

int report(const ReportOptions& options) {
  Outputs outputs(options.reports);
  const auto [archive, manifest] = find_run(options.run, evidence::runs_folder(options.runs_dir));
  const analysis::StoredRun stored = analysis::read_run(archive, manifest);
  outputs.open({});
  return exit_code_for(stored.run, outputs.write(stored.run, archive.folder().lexically_normal()));
}

}  // namespace ikbench::cli
