#pragma once

#include <optional>
#include <string>

#include "harness/app/references.h"
#include "harness/records/stored_run.h"

namespace ikbench::app {

struct ForeignRuns {
  records::StoredRun baseline;
  records::StoredRun candidate;
};

/// Two files of another tool's JSON, each as a run of one benchmark with the tool's name and the
/// axis `name`. Nothing if neither path is such a file; a record is none. Throws Mistake.
std::optional<ForeignRuns> read_foreign_runs(const std::string& baseline,
                                             const std::string& candidate,
                                             const References& references);

}  // namespace ikbench::app
