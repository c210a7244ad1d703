#include <fmt/format.h>

#include <set>

#include "harness/cli/ages.h"
#include "harness/cli/commands.h"
#include "harness/cli/terminal.h"
#include "harness/core/mistake.h"
#include "harness/core/text.h"
#include "harness/evidence/archive.h"
#include "harness/evidence/pruning.h"
#include "harness/evidence/store.h"

namespace ikbench::cli {

int prune_evidence(const PruneOptions& options) {
  const std::string before = moment_of("--older-than", options.older_than);
  const std::filesystem::path store = evidence::runs_folder(options.runs_dir);
  const evidence::Archive archive(store);
  if (archive.is_export() || archive.folder() != store || !std::filesystem::is_directory(store))
    throw Mistake(fmt::format("{} is not a store", store.string()), "name one with --runs-dir");
  evidence::Pruning pruning(store, before);
  if (options.remove) pruning.remove();

  std::string out;
  std::size_t runs = 0;
  std::set<std::string> plans;
  for (const evidence::Entry& entry : pruning.doomed()) {
    // Manifests come first, so a plan that has not been seen is that of a run that was killed.
    if ((entry.role != "run" && entry.role != "plan") || !plans.insert(entry.plan).second) continue;
    ++runs;
    out += fmt::format("{}  {}  {}{}\n", evidence::short_id(entry.id),
                       printable(brief_time(entry.ended)), printable(entry.summary),
                       entry.role == "plan" ? " (no manifest)" : "");
  }
  out += fmt::format("{} {} from before {} UTC: {}, {}.\n",
                     options.remove ? "Removed" : "Would remove", count_of(runs, "run"),
                     brief_time(before), count_of(pruning.doomed().size(), "record"),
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

}  // namespace ikbench::cli
