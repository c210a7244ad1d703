#include "harness/cli/fleet_members.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "harness/cli/ages.h"
#include "harness/cli/fleet_record.h"
#include "harness/cli/references.h"
#include "harness/cli/terminal.h"
#include "harness/core/mistake.h"
#include "harness/core/text.h"
#include "harness/evidence/citations.h"
#include "harness/evidence/envelope.h"

namespace ikbench::cli {
namespace {

using analysis::FleetMember;
using evidence::Entry;

/// A nightly run that is older than this, beside the others, is an earlier night's.
constexpr std::chrono::hours kStale{12};

class Gathering {
 public:
  Gathering(const FleetOptions& options, evidence::ManifestScans& scans)
      : options_(options),
        scans_(scans),
        since_(options.since ? moment_of("--since", *options.since) : "") {}

  void add(const Place& place) {
    if (!place.file) return add_latest_in(place.archive);
    if (const Value record = evidence::read_record(*place.file);
        evidence::role_of(record) == "fleet") {
      for (FleetMember& member : members_in(record, place.archive))
        add(std::move(member), record["provenance"]["ended"].text());
      return;
    }
    for (const auto& [archive, manifest] : runs_at(place)) {
      const std::string& id = manifest["evidence_id"].text();
      const Value& node = manifest["data"]["labels"][kNodeAxis];
      if (!node.is_text())
        throw Mistake(fmt::format("the run {} does not say which node it is of", id),
                      "run it with --label node=NAME");
      const std::vector<std::string> suites = manifest["data"]["suites"].texts();
      if (options_.suite && std::ranges::count(suites, *options_.suite) == 0)
        throw Mistake(fmt::format("the run {} is not of the suite '{}'", id, *options_.suite),
                      "leave it out");
      suites_.insert(join(suites, " + "));
      add({node.text(), archive, id}, manifest["provenance"]["ended"].text());
    }
  }

  void expect(const std::string& node, const std::string& absence) {
    expected_.try_emplace(node, FleetMember{.node = node, .absence = absence});
  }

  std::vector<FleetMember> finish() && {
    if (suites_.size() > 1 && !options_.suite)
      throw Mistake("the runs are of several suites: " +
                        shorten(join({suites_.begin(), suites_.end()}, ", "), 200),
                    "choose one with --suite");
    const std::string stale = options_.since || newest_.empty()
                                  ? since_
                                  : evidence::format_time(analysis::time_in(newest_) - kStale);
    for (auto& [node, found] : found_) {
      const auto& [member, ended] = found;
      expected_[node] =
          ended >= stale
              ? member
              : FleetMember{.node = node,
                            .absence = fmt::format(
                                "its last run was at {} UTC, {}", brief_time(ended),
                                options_.since ? "before --since" : "long before the others'")};
    }
    std::vector<FleetMember> members;
    members.reserve(expected_.size());
    for (auto& [node, member] : expected_) members.push_back(std::move(member));
    std::ranges::sort(members, analysis::is_earlier_name, &FleetMember::node);
    return members;
  }

 private:
  void add(FleetMember member, const std::string& ended) {
    newest_ = std::max(newest_, ended);
    if (found_.try_emplace(member.node, member, ended).first->second.first.run != member.run)
      throw Mistake(fmt::format("two runs are of the node {}", member.node),
                    "give one for each node");
  }

  void add_latest_in(const evidence::Archive& archive) {
    std::vector<Entry> entries = scans_.of(archive);
    std::set<std::string> not_runs;
    std::optional<Value> campaign;
    for (const Entry& entry : entries) {
      if (entry.command == "noise") not_runs.insert(entry.plan);
      if (entry.role == "fleet" && !campaign && entry.fault.empty())
        campaign = archive.read(entry.id);
    }
    if (!entries.empty() && entries.front().role == "run" && entries.front().command == "run" &&
        entries.front().node().empty())
      print_error(render({.is_error = false,
                          .message = "the latest run is left out, since it has no label `node`"}));
    // An export is one node's, and must not drop out of sight for its age.
    std::erase_if(entries, [&](const Entry& entry) {
      return entry.node().empty() || (entry.ended < since_ && !archive.is_export()) ||
             not_runs.contains(entry.plan) ||
             (options_.suite &&
              entry.suites.find("\n" + *options_.suite + "\n") == std::string::npos);
    });
    if (entries.empty() && options_.expected.empty()) {
      throw Mistake(
          fmt::format("{} holds no such run with a node's label", archive.folder().string()),
          options_.since || options_.suite ? "see --since and --suite"
                                           : "give each node's run --label node=NAME");
    }
    std::set<std::string> seen;
    std::set<std::string> taken;
    for (const Entry& entry : entries) {
      suites_.insert(join(split(trim(entry.suites), '\n'), " + "));
      if (!seen.insert(entry.node()).second) continue;
      taken.insert(entry.id);
      const std::string unfinished =
          fmt::format("its run of {} UTC has not finished, or its manifest is damaged",
                      brief_time(entry.ended));
      add(entry.role == "run" ? FleetMember{entry.node(), archive, entry.id}
                              : FleetMember{.node = entry.node(), .absence = unfinished},
          entry.ended);
    }
    // A node that --slurm could not reach has left no record of its own.
    const std::vector<FleetMember> asked =
        campaign ? members_in(*campaign, archive) : std::vector<FleetMember>();
    if (std::ranges::none_of(asked,
                             [&](const FleetMember& each) { return taken.contains(each.run); }))
      return;
    for (const FleetMember& each : asked)
      expect(each.node, each.archive ? "it has no run" : each.absence);
  }

  const FleetOptions& options_;
  evidence::ManifestScans& scans_;
  std::string since_;
  /// By node, with when its run ended.
  std::map<std::string, std::pair<FleetMember, std::string>> found_;
  std::map<std::string, FleetMember> expected_;
  std::set<std::string> suites_;
  std::string newest_;
};

}  // namespace

std::vector<FleetMember> gather_fleet(const FleetOptions& options,
                                      const std::filesystem::path& store,
                                      evidence::ManifestScans& scans) {
  Gathering gathering(options, scans);
  if (options.references.empty()) gathering.add({evidence::Archive(store)});
  for (const std::string& reference : options.references) gathering.add(locate(reference, store));
  for (const std::string& list : options.expected) {
    if (list.find_first_of("[]") != list.npos)
      throw Mistake("--expect takes whole names",
                    "write n1,n2,n3; on Slurm, `scontrol show hostnames LIST | paste -sd,` does");
    if (list.find_first_not_of(", ") == list.npos)
      throw Mistake("--expect names no node", "write it as in n1,n2");
    for (const std::string& node : split(list, ',')) {
      if (!trim(node).empty()) gathering.expect(std::string(trim(node)), "it has no run");
    }
  }
  return std::move(gathering).finish();
}

}  // namespace ikbench::cli
