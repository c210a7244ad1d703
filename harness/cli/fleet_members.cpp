#include "harness/cli/fleet_members.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "harness/analysis/history.h"
#include "harness/cli/ages.h"
#include "harness/cli/references.h"
#include "harness/core/mistake.h"
#include "harness/core/text.h"
#include "harness/evidence/citations.h"
#include "harness/evidence/envelope.h"
#include "harness/evidence/manifests.h"
#include "reporters/trends.h"

namespace ikbench::cli {
namespace {

using analysis::FleetMember;
using evidence::Entry;

/// A nightly run that is older than this, beside the others, is an earlier night's.
constexpr std::chrono::hours kStale{12};

/// Each node's latest run of one suite.
std::vector<FleetMember> latest_in(const evidence::Archive& archive, const FleetOptions& options) {
  std::vector<Entry> entries = evidence::scan_manifests(archive);
  const std::string since = options.since ? moment_of("--since", *options.since) : "";
  std::set<std::string> not_runs;
  for (const Entry& entry : entries) {
    if (entry.command == "noise") not_runs.insert(entry.plan);
  }
  std::erase_if(entries, [&](const Entry& entry) {
    return entry.node().empty() || entry.ended < since || not_runs.contains(entry.plan) ||
           (options.suite && entry.suites.find("\n" + *options.suite + "\n") == std::string::npos);
  });
  if (entries.empty()) {
    throw Mistake(
        fmt::format("{} holds no such run with a node's label", archive.folder().string()),
        "give each node's run --label node=NAME");
  }
  const std::string stale =
      options.since ? "" : evidence::format_time(analysis::time_in(entries.front().ended) - kStale);
  std::set<std::string> seen;
  std::vector<FleetMember> members;
  for (const Entry& entry : entries) {
    if (entry.suites != entries.front().suites || !seen.insert(entry.node()).second) continue;
    FleetMember& member = members.emplace_back(FleetMember{entry.node()});
    if (entry.ended < stale) {
      member.absence = fmt::format("its last run was at {} UTC, long before the others'",
                                   brief_time(entry.ended));
    } else if (entry.role == "plan") {
      member.absence = fmt::format("its run of {} UTC has not finished, or its manifest is damaged",
                                   brief_time(entry.ended));
    } else {
      member.archive = archive;
      member.run = entry.id;
    }
  }
  return members;
}

std::vector<FleetMember> members_at(const Place& place, const FleetOptions& options) {
  if (!place.file) return latest_in(place.archive, options);
  if (const Value record = evidence::read_record(*place.file); evidence::role_of(record) == "fleet")
    return members_in(record, place.archive);
  std::vector<FleetMember> members;
  for (const auto& [archive, manifest] : runs_at(place)) {
    const std::string& id = manifest["evidence_id"].text();
    const Value& node = manifest["data"]["labels"][kNodeAxis];
    if (!node.is_text())
      throw Mistake(fmt::format("the run {} does not say which node it is of", id),
                    "run it with --label node=NAME");
    members.push_back({node.text(), archive, id});
  }
  return members;
}

}  // namespace

std::vector<FleetMember> gather_fleet(const FleetOptions& options,
                                      const std::filesystem::path& store) {
  std::map<std::string, FleetMember> by_node;
  const auto add = [&](const Place& place) {
    for (const FleetMember& member : members_at(place, options)) {
      if (by_node.try_emplace(member.node, member).first->second.run != member.run)
        throw Mistake(fmt::format("two runs are of the node {}", member.node),
                      "give one for each node");
    }
  };
  if (options.references.empty()) add({evidence::Archive(store)});
  for (const std::string& reference : options.references) add(locate(reference, store));
  for (const std::string& list : options.expected) {
    for (const std::string& node : split(list, ',')) {
      if (node.find_first_of("[]") != node.npos)
        throw Mistake("--expect takes whole names",
                      "expand a range with `scontrol show hostnames LIST | paste -sd,`");
      if (!trim(node).empty())
        by_node.try_emplace(std::string(trim(node)), FleetMember{.node = std::string(trim(node)),
                                                                 .absence = "it has no run"});
    }
  }
  std::vector<FleetMember> members;
  members.reserve(by_node.size());
  for (auto& [node, member] : by_node) members.push_back(std::move(member));
  std::ranges::sort(members, analysis::is_earlier_name, &FleetMember::node);
  return members;
}

evidence::Draft draft_fleet(const std::vector<FleetMember>& members, const JudgedRun& fleet,
                            const analysis::FleetRules& rules) {
  const auto now = std::chrono::system_clock::now();
  evidence::Draft draft{
      .kind = "manifest",
      .claim_class = "derived",
      .summary = fmt::format("{}: {} of {}", name_of(fleet.outcome),
                             count_of(members.size(), "node"), join(fleet.suites, ", ")),
      .started = now,
      .ended = now};
  Value::List nodes;
  Value::List runs;
  for (std::size_t i = 0; i < members.size(); ++i) {
    const FleetMember& member = members[i];
    nodes.emplace_back(Value::Map{{"name", member.node},
                                  {"run", member.archive ? Value(member.run) : Value()},
                                  {"absence", member.absence},
                                  {"verdict", name_of(fleet.nodes[i].outcome)}});
    if (member.archive) runs.emplace_back(member.run);
    if (!member.archive) draft.missing.push_back(member.node);
  }
  draft.data = Value::Map{{"format", kRecordFormat},
                          {"role", "fleet"},
                          {"verdict", name_of(fleet.outcome)},
                          {"options", Value::Map{{"allow_missing", rules.allowed_missing},
                                                 {"allow_unproven", rules.allow_unproven}}},
                          {"nodes", std::move(nodes)},
                          {"runs", std::move(runs)}};
  return draft;
}

std::vector<FleetMember> members_in(const Value& record, const evidence::Archive& archive) {
  std::vector<FleetMember> members;
  for (const Value& node : record["data"]["nodes"].list()) {
    members.push_back({node["name"].text(),
                       node["run"].is_null() ? std::nullopt : std::optional(archive),
                       node["run"].text_or_none().value_or(""), node["absence"].text()});
  }
  return members;
}

analysis::FleetRules rules_in(const Value& record) {
  const Value& options = record["data"]["options"];
  return {static_cast<std::size_t>(options["allow_missing"].integer()),
          options["allow_unproven"].boolean()};
}

void add_onsets(JudgedRun& fleet, const std::vector<FleetMember>& members,
                const analysis::KnownParameters& known) {
  constexpr std::size_t kMostNodes = 20;
  constexpr std::size_t kMostRuns = 30;
  std::map<std::string, std::set<std::string>> failed;
  for (const GateReport& gate : fleet.gates) {
    if (gate.verdict == Verdict::Fail && gate.case_id &&
        (failed.size() < kMostNodes || failed.contains(gate.node)))
      failed[gate.node].insert(*gate.case_id);
  }
  std::map<std::filesystem::path, std::vector<Entry>> scans;
  for (std::size_t i = 0; i < members.size(); ++i) {
    const FleetMember& member = members[i];
    if (!failed.contains(member.node) || member.archive->is_export()) continue;
    std::vector<Entry>& entries = scans[member.archive->folder()];
    if (entries.empty()) entries = evidence::scan_manifests(*member.archive);
    const auto own = std::ranges::find(entries, member.run, &Entry::id);
    std::vector<std::string> runs;
    std::set<std::string> plans;
    for (auto each = own; each != entries.end() && runs.size() < kMostRuns; ++each) {
      if (each->command == "run" && each->suites == own->suites && each->node() == member.node &&
          plans.insert(each->plan).second)
        runs.insert(runs.begin(), each->id);
    }
    const std::set<std::string>& cases = failed[member.node];
    const History history = analysis::trace_history(
        *member.archive, runs,
        {.takes_case = [&](const std::string& id) { return cases.contains(id); }}, known);
    for (const Trend& trend : history.trends) {
      if (const std::string news = reporters::latest_news(trend, history); !news.empty())
        fleet.nodes[i].onsets.push_back(
            fmt::format("{}: {} {}", trend.case_id, trend.metric, news));
    }
    if (fleet.nodes[i].onsets.empty() && runs.size() > 1)
      fleet.nodes[i].onsets.push_back(
          fmt::format("no change is seen in its last {}", count_of(runs.size(), "run")));
  }
}

}  // namespace ikbench::cli
