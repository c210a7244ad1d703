#include "harness/app/resumption.h"

#include <fmt/format.h>

#include "harness/base/mistake.h"
#include "harness/base/text.h"
#include "harness/evidence/dates.h"
#include "harness/evidence/index.h"
#include "harness/evidence/verification.h"

namespace ikbench::app {
namespace {

namespace fs = std::filesystem;

/// Nothing if it was stopped before these were written. Throws Mistake if they have been edited.
std::optional<Opening> opening_of(const evidence::UnfinishedRun& run,
                                  const evidence::Archive& archive) {
  if (!fs::exists(archive.file_of(run.plan))) return std::nullopt;
  Json plan = archive.read(run.plan);
  const std::string environment = as_text(plan, "data", "environment");
  if (!fs::exists(archive.file_of(environment))) return std::nullopt;
  return Opening{archive.read(environment), std::move(plan), run.notes};
}

bool have_same_labels(const Opening& one, const Opening& other) {
  return lookup(one.plan, "data", "labels") == lookup(other.plan, "data", "labels");
}

/// Whether --filter and --tag left nothing out.
bool is_whole(const Json& plan) {
  std::set<std::int64_t> benchmarks;
  for (const Json& each : as_list(plan, "cases")) benchmarks.insert(as_integer(each, "benchmark"));
  return as_list(plan, "left_out").empty() &&
         benchmarks.size() == as_list(plan, "benchmarks").size();
}

}  // namespace

std::optional<Resumption> Resumption::find(const fs::path& store, const Opening& now,
                                           Observer& observer) {
  const evidence::Archive archive(store);
  std::map<bool, std::string> refusals;
  for (const evidence::UnfinishedRun& run : evidence::unfinished_runs(store)) {
    if (lookup(run.notes, "suites") != lookup(now.digests, "suites")) continue;
    std::optional<Opening> then = opening_of(run, archive);
    // Where a fleet shares the store, another machine's run under other labels is none of ours.
    if (!then ||
        (lookup(run.notes, "host") != lookup(now.digests, "host") && !have_same_labels(*then, now)))
      continue;
    const std::string started = evidence::brief_time(as_text(then->plan, "provenance", "started"));
    std::vector<std::string> changes = changes_between(*then, now);
    if (changes.empty()) {
      if (std::optional<evidence::Claim> claim = evidence::Claim::take(store, run.plan)) {
        observer.inform(fmt::format("Resuming the run of {} UTC.", started));
        return Resumption(archive, std::move(*then), std::move(*claim), observer);
      }
      changes = {"it is still running"};
    }
    // This machine's own run is the one to explain.
    refusals.emplace(
        lookup(run.notes, "host") != lookup(now.digests, "host"),
        fmt::format("cannot resume the run of {} UTC: {}", started, join(changes, "; ")));
  }
  if (refusals.empty()) return std::nullopt;
  throw Mistake(refusals.begin()->second,
                "put things back as they were, or start anew without --resume");
}

Resumption::Resumption(evidence::Archive archive, Opening opening, evidence::Claim claim,
                       Observer& observer)
    : archive_(std::move(archive)),
      opening_(std::move(opening)),
      claim_(std::move(claim)),
      observer_(&observer) {
  const std::string& plan = as_text(opening_.plan, "evidence_id");
  const evidence::Listing listing = evidence::list_records(archive_, {.plan = plan});
  for (const evidence::Entry& entry : listing.entries) {
    if (entry.role == "case") cases_.emplace(entry.case_id, entry.id);
    if (entry.role == "comparison") comparisons_.emplace(entry.case_id, entry.id);
  }
  for (const evidence::Entry& entry : listing.damaged) {
    if (entry.plan == plan) warn_of_loss(archive_.file_of(entry.id), "it " + entry.fault);
  }
}

void Resumption::warn_of_loss(const fs::path& file, const std::string& fault) const {
  observer_->warn(fmt::format("{}: {}; it is not reused", file.string(), fault));
}

bool Resumption::verifies(const std::string& id) const {
  evidence::Verifier verifier(
      [this](const evidence::Remark& remark) { warn_of_loss(remark.file, remark.message); }, true);
  verifier.verify(archive_.file_of(id), archive_);
  return verifier.totals().faults == 0;
}

std::optional<FinishedCases> Resumption::finished(std::size_t first, std::size_t count) const {
  FinishedCases found;
  for (std::size_t index = first; index < first + count; ++index) {
    const std::string& case_id = as_text(as_list(opening_.plan, "data", "cases").at(index), "id");
    const auto record = cases_.find(case_id);
    if (record == cases_.end() || !verifies(record->second)) return std::nullopt;
    for (const Json& child :
         as_list(found.cases.emplace_back(archive_.read(record->second)), "data", "children")) {
      const std::optional<std::string> id = optional_text(child, "evidence_id");
      if (!id || !verifies(*id)) return std::nullopt;
      found.children.push_back(*id);
    }
    if (index == first) continue;
    const Json sources = Json::array({lookup(found.cases.front(), "evidence_id"), record->second});
    for (auto [each, end] = comparisons_.equal_range(case_id); each != end; ++each) {
      Json comparison = archive_.read(each->second);
      if (lookup(comparison, "data", "sources") == sources)
        found.comparisons.push_back(std::move(comparison));
    }
    if (found.comparisons.size() != index - first) return std::nullopt;
  }
  return found;
}

void give_up_earlier_tries(const fs::path& store, const Opening& finished) {
  for (const evidence::UnfinishedRun& run : evidence::unfinished_runs(store)) {
    if (lookup(run.notes, "suites") != lookup(finished.digests, "suites")) continue;
    try {
      const std::optional<Opening> then = opening_of(run, evidence::Archive(store));
      if (!then || !have_same_labels(*then, finished)) continue;
      if (!is_whole(lookup(finished.plan, "data")) && !changes_between(*then, finished).empty())
        continue;
    } catch (const std::runtime_error&) {
      continue;  // Damage is for `verify` to report.
    }
    if (std::optional<evidence::Claim> claim = evidence::Claim::take(store, run.plan))
      claim->withdraw();
  }
}

}  // namespace ikbench::app
