#include <fmt/format.h>
#include <set>
#include "harness/app/evidence.h"
#include "harness/base/text.h"
#include "harness/cli/shared_options.h"
#include "harness/cli/terminal.h"
#include "harness/evidence/dates.h"

namespace ikbench::cli {
namespace {

constexpr const char* kPruneExamples = R"(Examples:
  ikbench evidence prune --older-than 90d
  ikbench evidence prune --older-than 2026-01-01 --delete

It keeps whatever a named baseline or a kept run cites, and other tools' records.)";

int report_pruning(const app::PruneOptions& options) {
  const auto [before, pruning] = app::prune_evidence(options);
  std::string out;
  std::size_t runs = 0;
  std::set<std::string> plans;
  for (const evidence::Entry& entry : pruning.doomed()) {
    // Manifests come first, so a plan that has not been seen is that of a run that was killed.
    if ((entry.role != "run" && entry.role != "plan") || !plans.insert(entry.plan).second) continue;
    ++runs;
    out += fmt::format("{}  {}  {}{}\n", evidence::short_id(entry.id),
                       printable(evidence::brief_time(entry.ended)), printable(entry.summary),
                       entry.role == "plan" ? " (no manifest)" : "");
  }
  out += fmt::format("{} {} from before {} UTC: {}, {}.\n",
                     options.remove ? "Removed" : "Would remove", count_of(runs, "run"),
                     evidence::brief_time(before), count_of(pruning.doomed().size(), "record"),
                     format_bytes(static_cast<double>(pruning.bytes())));
  if (pruning.cited() > 0) {
    out += fmt::format("Kept, since a named baseline or a kept run cites them: {}.\n",
                       count_of(pruning.cited(), "old record"));
  }
  if (pruning.untouchable() > 0) {
    out += fmt::format("Kept, since they are damaged or another tool's: {}.\n",
                       count_of(pruning.untouchable(), "old record"));
  }
  if (!options.remove && !pruning.doomed().empty())
    out += "Nothing was removed. Add --delete to do it.\n";
  print_output(out);
  return 0;
}

}  // namespace

Command add_evidence_prune(CLI::App& parser, const Invocation& invocation) {
  CLI::App& command = *parser.add_subcommand("prune", "Show which old runs can go, or remove them")
                           ->footer(kPruneExamples);
  auto options = add_store_options<app::PruneOptions>(command, invocation);
  add_option(command, "--older-than", options->older_than, "WHEN",
             "An age such as 90d, or a date in UTC")
      ->required();
  command.add_flag("--delete", options->remove, "Really remove them");
  return {&command, [=] { return report_pruning(*options); }};
}

}  // namespace ikbench::cli
