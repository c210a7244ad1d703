#include <fmt/format.h>
#include <unistd.h>

#include "harness/analysis/case_reader.h"
#include "harness/analysis/gates_record.h"
#include "harness/analysis/outcome.h"
#include "harness/analysis/verdicts.h"
#include "harness/cli/commands.h"
#include "harness/cli/environment_record.h"
#include "harness/cli/outputs.h"
#include "harness/cli/planning.h"
#include "harness/cli/secrets.h"
#include "harness/cli/terminal.h"
#include "harness/cli/version.h"
#include "harness/core/interrupt.h"
#include "harness/core/mistake.h"
#include "harness/runner/runner.h"
#include "reporters/progress.h"

namespace ikbench::cli {
namespace {

std::map<std::string, std::string> read_labels(const std::vector<std::string>& arguments) {
  std::map<std::string, std::string> labels;
  for (const std::string& argument : arguments) {
    const std::size_t equals = argument.find('=');
    if (equals == std::string::npos || equals == 0) {
      throw Mistake(fmt::format("--label {} is not name=value", argument),
                    "write it as in --label node=n17");
    }
    labels[argument.substr(0, equals)] = argument.substr(equals + 1);
  }
  return labels;
}

evidence::Store open_store(const RunOptions& options, evidence::Redactor redactor) {
  try {
    return {evidence::runs_folder(options.runs_dir),
            {version(), options.arguments},
            std::move(redactor)};
  } catch (const std::runtime_error& error) {
    throw Mistake(error.what(), "name a folder that can be written to with --runs-dir");
  }
}

/// One run. Whatever is judged or shown is read back from a record, so it has been redacted, and
/// the stored run gives the same report.
class RecordedRun {
 public:
  RecordedRun(evidence::Store& store, const Plan& plan,
              const std::map<std::string, std::string>& labels)
      : journal_(store), plan_(plan) {
    runner::Journal::Opening opening;
    try {
      opening = journal_.open(draft_environment(), plan, labels);
    } catch (const std::invalid_argument& error) {
      throw Mistake(fmt::format("the plan cannot be recorded: {}", error.what()),
                    "split the suite");
    }
    const Value& data = opening.plan.record["data"];
    recorded_plan_ = Plan::from_value(data);
    run_.suites = recorded_plan_.suites;
    for (const auto& [name, value] : data["labels"].map()) run_.labels[name] = value.text();
    for (const PlannedGate& gate : recorded_plan_.gates) run_.deselected += gate.deselected;
    run_.machine = opening.environment.record["summary"].text();
    run_.limitations = opening.environment.record["limitations"].texts();
  }

  void measure(const Registry& registry) {
    reporters::Progress progress(recorded_plan_, terminal_width(STDERR_FILENO));
    const auto now = [start = Clock::now()] { return Seconds(Clock::now() - start); };
    runner::run_cases(
        plan_, registry, journal_,
        {.started = [&](std::size_t index) { print_error(progress.started(index, now())); },
         .waiting = [&] { print_error(progress.waiting(now())); },
         .finished =
             [&](const runner::Written& written) {
               CaseReport& report =
                   run_.cases.emplace_back(analysis::read_case(written.record, recorded_plan_));
               report.evidence_id = written.id;
               print_error(progress.finished(report));
             }});
    print_error(progress.ended());
    run_.duration = now();
    run_.unfinished = plan_.cases.size() - run_.cases.size();
  }

  const JudgedRun& judge(bool allow_unproven) {
    run_.gates = analysis::judge_gates(recorded_plan_, run_.cases);
    std::vector<evidence::Draft> drafts = analysis::draft_gates(run_);
    run_.gates.clear();
    for (evidence::Draft& draft : drafts) {
      for (GateReport& gate :
           analysis::read_gates(journal_.add("gates", std::move(draft)).record)) {
        run_.gates.push_back(std::move(gate));
      }
    }
    const auto conclude = [&, signal = interrupting_signal()] {
      run_.faults = journal_.faults();
      analysis::conclude(run_, signal, allow_unproven);
    };
    conclude();
    run_.id = journal_.close(run_, Value::Map{{"allow_unproven", allow_unproven}}).id;
    conclude();  // Writing the manifest may have failed too.
    return run_;
  }

 private:
  runner::Journal journal_;
  const Plan& plan_;
  Plan recorded_plan_;
  JudgedRun run_;
};

}  // namespace

int run(const RunOptions& options, const Registry& registry) {
  Outputs outputs(options.reports);
  const std::map<std::string, std::string> labels = read_labels(options.labels);
  const std::optional<Plan> plan = plan_for(options.selection, registry);
  if (!plan) return kBadUsage;
  // The store first, since a report may go inside its folder.
  evidence::Store store = open_store(options, redactor_for(*plan, registry));
  outputs.open(options.selection);

  catch_interrupts();
  RecordedRun recorded(store, *plan, labels);
  recorded.measure(registry);
  const JudgedRun& judged = recorded.judge(options.allow_unproven);
  const bool reported =
      outputs.write(judged, evidence::runs_folder(options.runs_dir).lexically_normal());
  const bool graver = judged.outcome == Outcome::Fail || judged.outcome == Outcome::Interrupted;
  if (reported || graver) return judged.exit_code;
  print_error(render({.message = "a report is missing, so the exit code is 4"}));
  return kFault;
}

}  // namespace ikbench::cli
