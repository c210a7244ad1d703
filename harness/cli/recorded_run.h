#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/analysis/stored_run.h"
#include "harness/cli/resumption.h"
#include "harness/core/workload.h"
#include "harness/evidence/store.h"
#include "harness/runner/journal.h"

namespace ikbench::cli {

/// Throws Mistake.
evidence::Store open_store(const std::optional<std::string>& runs_dir,
                           const std::vector<std::string>& arguments, evidence::Redactor redactor);

/// These write records and put what is read back from them into the run. So whatever is judged or
/// shown has been redacted, and the stored run gives the same report.
void record_comparison(runner::Journal& journal, const Comparison& comparison, JudgedRun& run);
void record_verdicts(runner::Journal& journal, analysis::StoredRun& stored);

/// One run, from its plan to its manifest.
class RecordedRun {
 public:
  /// Writes nothing yet. Throws Mistake.
  RecordedRun(evidence::Store& store, const Plan& plan, const Registry& registry,
              const std::map<std::string, std::string>& labels);

  const analysis::StoredRun& stored() const { return stored_; }

  /// Makes this the rest of a run that was stopped. False if there is none. Throws Mistake.
  bool resume();

  void measure();
  void add(const Comparison& comparison) { record_comparison(journal_, comparison, stored_.run); }
  /// `command` is kept in the manifest. Gives that, if it was written.
  std::optional<Value> judge(const char* command, bool allow_unproven);

 private:
  void begin();
  bool adopt(std::size_t first, std::size_t count);

  const evidence::Store& store_;
  runner::Journal journal_;
  const Plan& plan_;
  const Registry& registry_;
  Opening opening_;
  std::optional<Resumption> resumption_;
  std::optional<evidence::Claim> claim_;
  std::size_t adopted_ = 0;
  analysis::StoredRun stored_;
};

}  // namespace ikbench::cli
