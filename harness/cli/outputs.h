#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/cli/commands.h"
#include "harness/cli/report_file.h"
#include "harness/core/judged_run.h"
#include "reporters/reporters.h"

namespace ikbench::cli {

/// The run as it ends once an output has been lost, for the reports to show.
JudgedRun with_faults(JudgedRun run, const std::vector<std::string>& faults);

/// The run's own, unless an output was not `delivered` and nothing graver happened.
int exit_code_for(const JudgedRun& run, bool delivered);

/// Where a run's reports go.
class Outputs {
 public:
  /// Reads each FORMAT=PATH. Throws Mistake.
  explicit Outputs(const std::vector<std::string>& requests);

  /// Makes the files now, so that a bad path costs no measuring. A watched file is only tried.
  /// Throws Mistake.
  void open(const Selection& inputs);

  /// Writes the reports and the summary, and tells GitHub Actions if that is where we run. False if
  /// a report could not be written; the others then say so, with the exit code that follows.
  bool write(const JudgedRun& run, const std::string& runs_folder) const;

 private:
  struct Output {
    const reporters::Reporter* reporter = nullptr;
    std::string path;
    /// Absent for stdout.
    std::optional<ReportFile> file;
  };

  std::vector<Output> outputs_;
};

}  // namespace ikbench::cli
