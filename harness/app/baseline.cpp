#include "harness/app/baseline.h"

#include <fmt/format.h>
#include <algorithm>
#include "harness/app/recorded_run.h"
#include "harness/app/references.h"
#include "harness/base/json.h"
#include "harness/base/mistake.h"
#include "harness/base/text.h"
#include "harness/evidence/baseline_names.h"
#include "harness/evidence/index.h"

namespace ikbench::app {
namespace {

namespace fs = std::filesystem;

/// last:N stands for the newest N runs of the latest run's suites in which no gate failed.
std::vector<RunReference> runs_to_freeze(const std::string& reference,
                                         const References& references) {
  const std::optional<std::size_t> most = count_in_last(reference);
  if (!most) return references.find_runs(reference);
  const evidence::Archive archive(references.store());
  std::vector<RunReference> runs;
  Json suites;
  for (const evidence::Entry& entry : evidence::list_runs(archive)) {
    if (runs.size() == *most) break;
    Json manifest = archive.read(entry.id);
    if (suites.is_null()) suites = lookup(manifest, "data", "suites");
    if (lookup(manifest, "data", "suites") == suites && entry.status != "FAIL")
      runs.push_back({archive, std::move(manifest)});
  }
  return runs;
}

void copy_in(evidence::Store& store, const RunReference& run) {
  for (const std::string& id : records::records_of(run.manifest)) {
    if (fs::exists(store.folder() / id)) continue;
    Json record = run.archive.read(id);
    std::string json = indented_json(record);
    std::vector<Artifact> artifacts = run.archive.artifacts_of(record);
    store.write({std::move(record), std::move(artifacts), std::move(json)});
  }
}

}  // namespace

std::string set_baseline(const BaselineOptions& options, Observer& observer) {
  const fs::path folder = evidence::runs_folder(options.runs_dir);
  const std::optional<fs::path> file = evidence::file_for_name(options.name, folder);
  if (!file) {
    throw Mistake(fmt::format("a baseline cannot be called '{}'", options.name),
                  "use letters, digits, '_', '-' and '.'; `latest` and ev_… are taken");
  }
  std::vector<RunReference> runs;
  for (const std::string& reference : options.runs)
    append(runs, runs_to_freeze(reference, {folder, observer}));
  if (runs.empty()) throw Mistake("there is no such run to name", "run the suite first");
  std::ranges::sort(runs, std::greater(), [](const RunReference& run) {
    return std::tie(as_text(run.manifest, "provenance", "ended"),
                    as_text(run.manifest, "evidence_id"));
  });
  std::vector<std::string> ids;
  for (const RunReference& run : runs) {
    records::read_run(run.archive, run.manifest);  // Refuses one that has been edited.
    ids.push_back(as_text(run.manifest, "evidence_id"));
  }
  ids.erase(std::ranges::unique(ids).begin(), ids.end());

  evidence::Store store = open_store(options, evidence::Redactor());
  for (const RunReference& run : runs) copy_in(store, run);
  const auto now = std::chrono::system_clock::now();
  std::string summary =
      fmt::format("The baseline {} is {}", options.name, count_of(ids.size(), "run"));
  const evidence::Store::Sealed sealed = store.seal({.kind = "manifest",
                                                     .claim_class = "derived",
                                                     .summary = summary,
                                                     .started = now,
                                                     .ended = now,
                                                     .data = Json{{"format", kRecordFormat},
                                                                  {"role", "baseline"},
                                                                  {"name", options.name},
                                                                  {"runs", ids}}});
  store.write(sealed);
  evidence::write_name(*file, sealed.id());
  return summary;
}

std::vector<NamedBaseline> list_baselines(const StoreOptions& options, Observer& observer) {
  const fs::path folder = evidence::runs_folder(options.runs_dir);
  std::vector<NamedBaseline> baselines;
  const evidence::Archive archive(folder);
  for (const auto& [file, id] : evidence::named_baselines(folder)) {
    const std::string name = file.filename();
    if (!id) {
      observer.warn(file.string() + " holds no id", "set that baseline again");
      continue;
    }
    const std::vector<RunReference> runs = runs_at({archive, archive.file_of(*id)});
    const Json& newest = runs.at(0).manifest;
    baselines.push_back({name, runs.size(), evidence::short_id(as_text(newest, "evidence_id")),
                         as_text(newest, "provenance", "ended"),
                         as_texts(newest, "data", "suites")});
  }
  if (baselines.empty()) observer.inform(printable(folder.string()) + " has no named baselines.");
  return baselines;
}

}  // namespace ikbench::app
