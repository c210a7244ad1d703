#include "harness/fleet/first_failure.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "harness/analysis/history.h"
#include "harness/base/text.h"
#include "reporters/summary.h"
#include "reporters/trends.h"

namespace ikbench::fleet {
namespace {

using evidence::Manifest;

constexpr std::size_t kMostNodes = 20;
constexpr std::size_t kMostRuns = 30;

/// The member's run and those of its node before it, oldest first.
std::vector<Manifest> runs_up_to(const analysis::FleetMember& member,
                                 const std::vector<Manifest>& entries) {
  const auto own = std::ranges::find(entries, member.run, &Manifest::id);
  std::vector<Manifest> runs;
  // Which runs came before such a one is not known.
  if (own == entries.end() || (own->is_in_future && !own->stored)) return runs;
  for (auto each = own; each != entries.end() && runs.size() < kMostRuns; ++each) {
    if (each->command == "run" && each->suites == own->suites && each->node() == member.node &&
        (each == own || !each->is_in_future))
      runs.insert(runs.begin(), *each);
  }
  return runs;
}

/// By a step in the case's figure if there is one, and otherwise by its gates' verdicts.
std::vector<std::string> first_failures_of(const std::set<std::string>& cases,
                                           const evidence::Archive& archive,
                                           const std::vector<Manifest>& runs,
                                           const analysis::KnownParameters& known) {
  // By case: when each run ended in which it has failed, since it last did not.
  std::map<std::string, std::vector<std::chrono::system_clock::time_point>> streaks;
  const auto note_failures = [&](const JudgedRun& run) {
    std::map<std::string, bool> fails;
    for (const GateReport& gate : run.gates) {
      if (gate.case_id && cases.contains(*gate.case_id)) fails[*gate.case_id] |= gate.finds_fault();
    }
    for (const auto& [id, failed] : fails)
      failed ? streaks[id].push_back(run.ended) : streaks[id].clear();
  };
  const History history = analysis::trace_history(
      archive, runs,
      {.takes_case = [&](const std::string& id) { return cases.contains(id); },
       .visit = note_failures},
      known);
  std::vector<std::string> first_failures;
  for (const Trend& trend : history.trends) {
    const std::string news = reporters::latest_news(trend, history);
    if (news.empty()) continue;
    first_failures.push_back(fmt::format("{}: {} {}", trend.case_id, trend.metric, news));
    streaks.erase(trend.case_id);
  }
  for (const auto& [id, times] : streaks) {
    if (times.empty()) continue;
    first_failures.push_back(
        fmt::format("{}: it has failed since {}{}", id,
                    reporters::spell_time(times.front(), reporters::kTimeForPeople),
                    times.size() < runs.size()
                        ? ""
                        : " or earlier, in all of the last " + count_of(runs.size(), "run")));
  }
  return first_failures;
}

}  // namespace

void add_first_failures(JudgedRun& fleet, const std::vector<analysis::FleetMember>& members,
                        const analysis::KnownParameters& known, evidence::ManifestScans scans) {
  std::map<std::string, std::set<std::string>> failed;
  for (const GateReport& gate : fleet.gates) {
    if (gate.finds_fault() && gate.case_id &&
        (failed.size() < kMostNodes || failed.contains(gate.node)))
      failed[gate.node].insert(*gate.case_id);
  }
  for (std::size_t i = 0; i < members.size(); ++i) {
    const analysis::FleetMember& member = members[i];
    if (!failed.contains(member.node)) continue;
    const std::vector<Manifest>& entries = scans.of(*member.archive);
    if (const std::vector<Manifest> runs = runs_up_to(member, entries); runs.size() > 1)
      fleet.nodes[i].first_failures =
          first_failures_of(failed[member.node], *member.archive, runs, known);
  }
}

}  // namespace ikbench::fleet
