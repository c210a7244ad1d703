#include "harness/cli/recorded_run.h"

#include <fmt/format.h>
#include <unistd.h>

#include "harness/analysis/baseline.h"
#include "harness/analysis/case_reader.h"
#include "harness/analysis/comparison_record.h"
#include "harness/analysis/gates_record.h"
#include "harness/analysis/outcome.h"
#include "harness/analysis/shared_disks.h"
#include "harness/analysis/verdicts.h"
#include "harness/cli/ages.h"
#include "harness/cli/environment_record.h"
#include "harness/cli/terminal.h"
#include "harness/cli/version.h"
#include "harness/core/interrupt.h"
#include "harness/core/mistake.h"
#include "harness/core/text.h"
#include "harness/evidence/dates.h"
#include "harness/runner/runner.h"
#include "reporters/progress.h"

namespace ikbench::cli {

evidence::Store open_store(const std::optional<std::string>& runs_dir,
                           const std::vector<std::string>& arguments, evidence::Redactor redactor) {
  try {
    return {evidence::runs_folder(runs_dir), {version(), arguments}, std::move(redactor)};
  } catch (const std::runtime_error& error) {
    throw Mistake(error.what(), "name a folder that can be written to with --runs-dir");
  }
}

void record_comparison(runner::Journal& journal, const Comparison& comparison, JudgedRun& run) {
  const runner::Written written = journal.add("comparison", analysis::draft_comparison(comparison));
  run.comparisons.emplace_back(analysis::read_comparison(written.record)).evidence_id = written.id;
}

void record_verdicts(runner::Journal& journal, analysis::StoredRun& stored) {
  JudgedRun& run = stored.run;
  run.gates = analysis::judge_gates(stored.plan, run);
  std::vector<evidence::Draft> drafts = analysis::draft_gates(run);
  run.gates.clear();
  for (evidence::Draft& draft : drafts) {
    for (GateReport& gate : analysis::read_gates(journal.add("gates", std::move(draft)).record))
      run.gates.push_back(std::move(gate));
  }
}

RecordedRun::RecordedRun(evidence::Store& store, const Plan& plan, const Registry& registry,
                         const std::map<std::string, std::string>& labels)
    : store_(store), journal_(store), plan_(plan), registry_(registry) {
  try {
    const auto [environment, sealed_plan] = journal_.prepare(draft_environment(), plan, labels);
    stored_ = analysis::open_run(environment, sealed_plan);
    opening_ = {environment, sealed_plan, circumstances_of(plan, registry)};
  } catch (const std::invalid_argument& error) {
    throw Mistake(fmt::format("the plan cannot be recorded: {}", error.what()), "split the suite");
  }
}

bool RecordedRun::resume() {
  resumption_ = Resumption::find(store_.folder(), opening_);
  if (!resumption_) return false;
  opening_ = resumption_->opening();
  claim_ = resumption_->take_claim();
  // A run is as old as its first figure.
  journal_.resume(opening_.plan, resumption_->has_finished_cases()
                                     ? analysis::time_in(opening_.plan["provenance"]["started"])
                                     : std::chrono::system_clock::now());
  stored_ = analysis::open_run(opening_.environment, opening_.plan);
  return true;
}

void RecordedRun::begin() {
  try {
    claim_ = evidence::Claim::make(store_.folder(), opening_.plan["evidence_id"].text(),
                                   opening_.circumstances);
  } catch (const std::system_error& error) {
    print_error(render({.is_error = false,
                        .message = "this run cannot be resumed if it is stopped: " +
                                   store_.redactor().text(error.what())}));
  }
  journal_.open();
}

bool RecordedRun::adopt(std::size_t first, std::size_t count) {
  const auto finished = resumption_ ? resumption_->finished(first, count) : std::nullopt;
  if (!finished) return false;
  JudgedRun& run = stored_.run;
  for (const std::string& id : finished->children) journal_.adopt("child", id);
  for (const Value& record : finished->cases) {
    journal_.adopt("case", record["evidence_id"].text());
    run.duration +=
        run.cases.emplace_back(analysis::read_case(record, stored_.plan)).duration / count;
  }
  for (const Value& record : finished->comparisons) {
    journal_.adopt("comparison", record["evidence_id"].text());
    run.comparisons.push_back(analysis::read_comparison(record));
  }
  adopted_ += count;
  return true;
}

void RecordedRun::measure() {
  if (!resumption_) begin();
  JudgedRun& run = stored_.run;
  reporters::Progress progress(stored_.plan, terminal_width(STDERR_FILENO));
  const auto now = [start = Clock::now()] { return Seconds(Clock::now() - start); };
  runner::run_cases(
      plan_, registry_, journal_,
      {.adopt = [&](std::size_t first, std::size_t count) { return adopt(first, count); },
       .started = [&](std::size_t index) { print_error(progress.started(index, now())); },
       .waiting = [&] { print_error(progress.waiting(now())); },
       .finished =
           [&](const runner::Written& written) {
             CaseReport& report =
                 run.cases.emplace_back(analysis::read_case(written.record, stored_.plan));
             report.evidence_id = written.id;
             print_error(progress.finished(report));
           },
       .compared = [&](const Comparison& comparison) { add(comparison); },
       .warned =
           [&](const std::string& message) {
             print_error(progress.ended() +
                         render({.is_error = false, .message = store_.redactor().text(message)}));
           }});
  print_error(progress.ended());
  run.duration += now();
  run.unfinished = plan_.cases.size() - run.cases.size();
  analysis::note_shared_disks(run);
  if (resumption_) {
    const std::string began = brief_time(opening_.plan["provenance"]["started"].text());
    run.limitations.push_back(
        fmt::format("{}: it had finished {} of its {}{}", evidence::kResumedNote, adopted_,
                    count_of(plan_.cases.size(), "case"),
                    adopted_ > 0 ? fmt::format(", whose figures date from {} UTC", began) : ""));
  }
  for (const Comparison& comparison : analysis::new_variants(stored_.plan, run)) add(comparison);
}

std::optional<Value> RecordedRun::judge(const char* command, bool allow_unproven) {
  record_verdicts(journal_, stored_);
  JudgedRun& run = stored_.run;
  const auto conclude = [&, signal = interrupting_signal()] {
    run.faults = journal_.faults();
    analysis::conclude(run, signal, allow_unproven);
  };
  conclude();
  runner::Written manifest =
      journal_.close(run, Value::Map{{"command", command}, {"allow_unproven", allow_unproven}});
  run.id = manifest.id;
  run.ended = analysis::time_in(manifest.record["provenance"]["ended"]);
  run.paused = evidence::pause_of(manifest.record);
  conclude();  // Writing the manifest may have failed too.
  const bool is_whole = run.outcome != Outcome::Interrupted && run.faults.empty();
  if (claim_ && (is_whole || std::string_view(command) != "run")) claim_->withdraw();
  if (is_whole) give_up_earlier_tries(store_.folder(), opening_);
  return manifest.id ? std::optional(std::move(manifest.record)) : std::nullopt;
}

}  // namespace ikbench::cli
