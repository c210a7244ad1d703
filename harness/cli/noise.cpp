#include "harness/analysis/noise.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/cli/commands.h"
#include "harness/cli/planning.h"
#include "harness/cli/record_parameters.h"
#include "harness/cli/recorded_run.h"
#include "harness/cli/secrets.h"
#include "harness/cli/terminal.h"
#include "harness/core/interrupt.h"
#include "harness/core/json.h"
#include "reporters/layout.h"

namespace ikbench::cli {
namespace {

/// Rounded up, so that it can be written into a gate.
std::string percent(std::optional<double> share) {
  if (!share || !std::isfinite(*share)) return "-";
  if (*share >= 0.1) return fmt::format("{:.0f}%", std::ceil(*share * 100));
  return fmt::format("{:.1f}%", std::ceil(*share * 1000) / 10);
}

std::string as_table(const std::vector<analysis::Noise>& rows, const JudgedRun& run,
                     std::size_t rounds) {
  const std::string history = fmt::format("last:{}", rounds);
  std::vector<std::vector<std::string>> table{
      {"case", "metric", "variants", "blocks", history, "one run", "noise"}};
  for (const analysis::Noise& row : rows) {
    if (!row.reason.empty()) {
      table.push_back({row.case_id, row.reason});
      continue;
    }
    table.push_back({row.case_id, row.metric, percent(row.paired_tolerance),
                     std::to_string(row.blocks), percent(row.history_tolerance),
                     percent(row.one_run_tolerance), percent(row.between_runs)});
  }
  return "The least tolerance with which identical code passes 9 times in 10, by baseline:\n\n" +
         reporters::tabulate(table, 2) + "\n" +
         reporters::wrap("", 0,
                         "A gate catches a change of twice its tolerance about as often. With one "
                         "stored run, give it the `noise` shown. These runs were moments apart; "
                         "runs on different days differ more. A - means that there were too few "
                         "blocks or runs to tell, or that no tolerance would do.") +
         "\n" + reporters::wrap("Machine   ", 10, run.machine);
}

std::string as_json(const std::vector<analysis::Noise>& rows, const JudgedRun& run,
                    std::size_t rounds) {
  Value::List cases;
  for (const analysis::Noise& row : rows) {
    cases.emplace_back(Value::Map{{"id", row.case_id},
                                  {"metric", row.metric.empty() ? Value() : row.metric},
                                  {"reason", row.reason.empty() ? Value() : row.reason},
                                  {"blocks", row.blocks},
                                  {"noise", row.between_runs},
                                  {"tolerance", Value::Map{{"paired", row.paired_tolerance},
                                                           {"history", row.history_tolerance},
                                                           {"one_run", row.one_run_tolerance}}}});
  }
  return indented_json(Value::Map{{"schema", "ikbench.noise.v1"},
                                  {"run", run.id},
                                  {"machine", run.machine},
                                  {"rounds", rounds},
                                  {"cases", std::move(cases)}});
}

}  // namespace

int noise(const NoiseOptions& options, const Registry& registry) {
  std::optional<Plan> original = plan_for(options.selection, registry);
  if (!original) return kBadUsage;
  fetch_named_records(*original, registry, evidence::runs_folder(options.runs_dir));
  const Plan plan = analysis::plan_for_noise(*original, options.rounds);
  evidence::Store store =
      open_store(options.runs_dir, options.arguments, redactor_for(plan, registry));
  RecordedRun recorded(store, plan, registry, {});
  catch_interrupts();
  recorded.measure();
  recorded.judge("noise", true);

  const JudgedRun& run = recorded.stored().run;
  if (run.outcome == Outcome::Interrupted) return run.exit_code;
  const std::vector<analysis::Noise> rows = analysis::read_noise(recorded.stored());
  print_output((options.json ? as_json : as_table)(rows, run, options.rounds));
  for (const std::string& fault : run.faults) print_error(render({.message = fault}));
  if (!run.faults.empty() || std::ranges::count(run.cases, Status::Error, &CaseReport::status) > 0)
    return kFault;
  return std::ranges::count(rows, "", &analysis::Noise::reason) > 0 ? 0 : kNothingRan;
}

}  // namespace ikbench::cli
