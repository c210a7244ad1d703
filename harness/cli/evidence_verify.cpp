#include <fmt/format.h>

#include "harness/cli/commands.h"
#include "harness/cli/references.h"
#include "harness/cli/terminal.h"
#include "harness/core/json.h"
#include "harness/core/mistake.h"
#include "harness/core/text.h"
#include "harness/evidence/store.h"
#include "harness/evidence/verification.h"

namespace ikbench::cli {
namespace {

std::vector<Place> places_for(const EvidenceOptions& options) {
  const std::filesystem::path store = evidence::runs_folder(options.runs_dir);
  std::vector<Place> places;
  places.reserve(options.references.size());
  for (const std::string& each : options.references) places.push_back(locate(each, store));
  if (places.empty()) places.push_back({evidence::Archive(store)});
  for (const Place& place : places) {
    if (place.file || !place.archive.is_empty()) continue;
    throw Mistake(fmt::format("{} holds no records to verify", place.archive.folder().string()),
                  "name a store, an exported folder or a record's file");
  }
  return places;
}

}  // namespace

int verify_evidence(const EvidenceOptions& options) {
  const std::vector<Place> places = places_for(options);
  Value::List faults;
  Value::List notices;
  const auto report = [&](const evidence::Remark& remark) {
    if (options.json) {
      (remark.is_fault ? faults : notices)
          .emplace_back(Value::Map{{"file", remark.file.string()}, {"message", remark.message}});
    } else {
      print_output(fmt::format("{}  {}: {}\n", remark.is_fault ? "FAIL" : "note",
                               printable(remark.file.string()), printable(remark.message)));
    }
  };
  evidence::Verifier verifier(report, !options.no_artifacts);
  for (const Place& place : places) {
    if (place.file) {
      verifier.verify(*place.file, place.archive);
    } else {
      verifier.verify(place.archive);
    }
  }
  const evidence::Verified& totals = verifier.totals();
  const char* verdict = totals.faults == 0 ? "PASS" : "FAIL";
  if (options.json) {
    print_output(
        indented_json(Value::Map{{"schema", "ikbench.evidence.verify.v1"},
                                 {"verdict", verdict},
                                 {"records", totals.records},
                                 {"artifacts", options.no_artifacts ? Value() : totals.artifacts},
                                 {"faults", std::move(faults)},
                                 {"notices", std::move(notices)}}));
  } else {
    print_output(fmt::format("{}  {} in {}{}\n", verdict,
                             totals.faults == 0 ? "no fault" : count_of(totals.faults, "fault"),
                             count_of(totals.records, "record"),
                             options.no_artifacts
                                 ? "; artifacts were not checked"
                                 : " and " + count_of(totals.artifacts, "artifact")));
  }
  return totals.faults == 0 ? 0 : kFoundFault;
}

}  // namespace ikbench::cli
