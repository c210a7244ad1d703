#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "harness/cli/commands.h"
#include "harness/cli/hidden_values.h"
#include "harness/cli/option_values.h"
#include "harness/cli/outputs.h"
#include "harness/cli/planning.h"
#include "harness/cli/record_parameters.h"
#include "harness/cli/recorded_run.h"
#include "harness/cli/references.h"
#include "harness/cli/secrets.h"
#include "harness/cli/terminal.h"
#include "harness/core/interrupt.h"
#include "harness/core/mistake.h"

namespace ikbench::cli {
namespace {

/// Says whether it could.
bool export_records(const evidence::Store& store, const std::string& folder,
                    const std::vector<std::string>& ids) {
  std::error_code absent;
  if (std::filesystem::equivalent(store.folder(), std::filesystem::path(folder) / "evidence",
                                  absent))
    throw Mistake("the export would go into the store itself", "give --export another folder");
  try {
    evidence::Archive(store.folder()).export_to(folder, ids);
    if (::access((std::filesystem::path(folder) / "evidence").c_str(), W_OK) != 0)
      throw_errno(folder);
    return true;
  } catch (const std::system_error& error) {
    print_error(render(
        {.message = fmt::format("cannot export to {}: {}", folder, error.code().message())}));
    return false;
  }
}

void warn_if_idle(const Plan& plan) {
  const auto needs_a_baseline = [](const PlannedGate& gate) {
    return gate.regression && !gate.groups.empty() && gate.groups.front().front().size() == 1;
  };
  if (std::ranges::any_of(plan.gates, needs_a_baseline)) return;
  print_error(render({.is_error = false,
                      .message = "no gate uses --baseline, so it cannot fail this run",
                      .fix = "give a benchmark without variants a `regression` gate"}));
}

}  // namespace

int run(const RunOptions& options, const Registry& registry) {
  Outputs outputs(options.reports);
  const std::map<std::string, std::string> labels = read_labels(options.labels);
  std::optional<Plan> plan = plan_for(options.selection, registry);
  if (!plan) return kBadUsage;
  const std::filesystem::path runs = evidence::runs_folder(options.runs_dir).lexically_normal();
  fetch_named_records(*plan, registry, runs);
  // The store first, since a report may go inside its folder.
  evidence::Store store =
      open_store(options.runs_dir, options.arguments, redactor_for(*plan, registry));
  digest_hidden_values(*plan, registry, store);
  RecordedRun recorded(store, *plan, registry, labels);
  if (options.resume && !recorded.resume()) {
    print_error(
        render({.is_error = false,
                .message = "there is no stopped run of this to resume, so it starts anew"}));
  }
  const analysis::KnownParameters known = known_parameters(registry);
  std::optional<analysis::Baseline> baseline;
  if (!options.baselines.empty()) {
    baseline = load_baseline(options.baselines, runs, recorded.stored(), known);
    warn_if_idle(*plan);
  }
  if (options.export_to && !export_records(store, *options.export_to, {})) return kBadUsage;
  outputs.open(options.selection);

  catch_interrupts();
  recorded.measure();
  if (baseline) {
    for (const Comparison& each : analysis::compare_with(*baseline, recorded.stored(), known))
      recorded.add(each);
  }
  const std::optional<Value> manifest = recorded.judge("run", options.allow_unproven);
  const JudgedRun& judged = recorded.stored().run;
  const bool exported =
      !options.export_to ||
      (manifest && export_records(store, *options.export_to, analysis::records_of(*manifest)));
  if (exported) return exit_code_for(judged, outputs.write(judged, runs));
  outputs.write(with_faults(judged, {"the records could not be exported"}), runs);
  return exit_code_for(judged, false);
}

}  // namespace ikbench::cli
