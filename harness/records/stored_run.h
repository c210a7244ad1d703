#pragma once

#include <string>
#include <vector>

#include "harness/evidence/archive.h"
#include "harness/types/judged_run.h"
#include "harness/types/plan.h"

namespace ikbench::records {

/// A run as its records tell it.
struct StoredRun {
  Plan plan;
  /// The environment record's `data`, with its `cpu_count` and ikbench's `version`.
  Json machine;
  JudgedRun run;
  /// A run that was resumed has several manifests, and one plan.
  std::string plan_id;
};

/// What the first two records say: a run with no cases yet.
StoredRun open_run(const Json& environment, const Json& plan);

/// These throw Mistake if a record is missing, edited or not understood.
StoredRun open_run(const evidence::Archive& archive, const Json& manifest);
void read_results(StoredRun& stored, const evidence::Archive& archive, const Json& manifest);
StoredRun read_run(const evidence::Archive& archive, const Json& manifest);

/// For one of many runs, where a fault must not hide the others.
struct ReadRun {
  std::optional<StoredRun> stored;
  std::string fault;
};
ReadRun attempt_to_read_run(const evidence::Archive& archive, const std::string& id);

/// The ids of all the run's records, the manifest's last.
std::vector<std::string> records_of(const Json& manifest);

/// Reads a time as records hold it.
std::chrono::system_clock::time_point time_in(const Json& text);

}  // namespace ikbench::records
