#include <fmt/format.h>

#include "harness/cli/ages.h"
#include "harness/cli/commands.h"
#include "harness/cli/option_values.h"
#include "harness/cli/references.h"
#include "harness/cli/terminal.h"
#include "harness/core/json.h"
#include "harness/core/mistake.h"
#include "harness/core/text.h"
#include "harness/evidence/index.h"
#include "harness/evidence/store.h"
#include "reporters/layout.h"

namespace ikbench::cli {
namespace {

using evidence::Entry;

constexpr std::size_t kUsualRows = 50;
constexpr std::size_t kMostWarnings = 20;

evidence::Query query_for(const ListEvidenceOptions& options) {
  evidence::Query query{.roles = options.roles,
                        .kinds = options.kinds,
                        .statuses = options.statuses,
                        .case_id = options.case_id,
                        .gpu = options.gpu,
                        .model = options.model,
                        .suite = options.suite,
                        .labels = options.labels,
                        .limit = options.limit};
  if (!options.limit && !options.all && !options.json) query.limit = kUsualRows;
  read_labels(options.labels);
  if (options.since) query.since = moment_of("--since", *options.since);
  if (options.before) query.before = moment_of("--before", *options.before);
  return query;
}

/// A record a line, so that a large store is never held twice over.
void print_json(const evidence::Listing& listing, const evidence::Archive& archive) {
  std::string out = fmt::format(
      R"({{"schema": "ikbench.evidence.list.v1", "matching": {}, "records": [)", listing.matching);
  for (const Entry& entry : listing.entries) {
    out += &entry == listing.entries.data() ? "\n" : ",\n";
    out += canonical_json(Value::Map{{"evidence_id", entry.id},
                                     {"ended", entry.ended},
                                     {"kind", entry.kind},
                                     {"tool", entry.tool},
                                     {"role", text_or_null(entry.role)},
                                     {"status", text_or_null(entry.status)},
                                     {"case", text_or_null(entry.case_id)},
                                     {"gpu", text_or_null(entry.gpu)},
                                     {"model", text_or_null(entry.model)},
                                     {"plan", text_or_null(entry.plan)},
                                     {"summary", entry.summary}});
    if (out.size() > (1 << 16)) print_output(std::exchange(out, {}));
  }
  Value::List damaged;
  for (const Entry& entry : listing.damaged) {
    damaged.emplace_back(Value::Map{{"evidence_id", entry.id},
                                    {"file", archive.file_of(entry.id).string()},
                                    {"fault", "it " + entry.fault}});
  }
  print_output(fmt::format("{}\n], \"damaged\": {}}}\n", out, canonical_json(damaged)));
}

void print_table(const std::vector<Entry>& entries) {
  std::vector<std::vector<std::string>> rows{{"id", "ended (UTC)", "what", "summary"}};
  for (const Entry& entry : entries) {
    rows.push_back({evidence::short_id(entry.id), brief_time(entry.ended),
                    shorten(entry.role.empty() ? entry.kind : entry.role, 20), ""});
  }
  // One line each, for grep.
  const std::vector<std::string> lines = split(reporters::tabulate(rows, 0), '\n');
  const std::size_t margin = lines.front().find("summary");
  std::string out = lines.front() + "\n";
  for (std::size_t i = 0; i < entries.size(); ++i)
    out +=
        reporters::pad(lines[i + 1], margin) + shorten(printable(entries[i].summary), 120) + "\n";
  print_output(out);
}

}  // namespace

int list_evidence(const ListEvidenceOptions& options) {
  evidence::Query query = query_for(options);
  const std::filesystem::path store = evidence::runs_folder(options.runs_dir);
  evidence::Archive archive(store);
  if (options.reference) {
    const Place place = locate(*options.reference, store);
    archive = place.archive;
    if (place.file)
      query.plan = find_run(*options.reference, store).manifest["data"]["plan"].text();
  }
  if ((options.runs_dir || std::filesystem::exists(store)) &&
      !std::filesystem::is_directory(archive.folder()))
    throw Mistake(fmt::format("{} is no folder", store.string()), "name a store with --runs-dir");
  const evidence::Listing listing = evidence::list_records(archive, query);
  if (options.json) {
    print_json(listing, archive);
  } else if (!listing.entries.empty()) {
    print_table(listing.entries);
  }
  if (listing.matching == 0) {
    print_error(fmt::format("{} has no {}records.\n", printable(archive.folder().string()),
                            archive.is_empty() ? "" : "such "));
  } else if (listing.matching > listing.entries.size()) {
    print_error(fmt::format("These are the newest of {}; --all shows every one.\n",
                            count_of(listing.matching, "record")));
  }
  for (std::size_t i = 0; i < std::min(listing.damaged.size(), kMostWarnings); ++i) {
    const Entry& entry = listing.damaged[i];
    print_error(render(
        {.is_error = false, .message = archive.file_of(entry.id).string() + " " + entry.fault}));
  }
  if (listing.damaged.size() > kMostWarnings) {
    print_error(fmt::format("In all, {} cannot be listed; `ikbench evidence verify` names each.\n",
                            count_of(listing.damaged.size(), "record")));
  }
  return 0;
}

}  // namespace ikbench::cli
