#pragma once

#include <optional>
#include <string>

#include "harness/records/stored_run.h"

namespace ikbench::app {

/// A file of Google Benchmark's JSON as a run of one benchmark, `gbench`, with the axis `name`.
/// Nothing if the path is no such file, being a record, say. Throws Mistake.
std::optional<records::StoredRun> read_gbench_run(const std::string& path);

}  // namespace ikbench::app
