#include "harness/analysis/fleet.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <unordered_map>

#include "harness/analysis/coverage.h"
#include "harness/analysis/outcome.h"
#include "harness/analysis/siblings.h"
#include "harness/analysis/verdicts.h"
#include "harness/core/json.h"
#include "harness/core/parallel.h"
#include "harness/core/text.h"

namespace ikbench::analysis {
namespace {

ReadRun load(const FleetMember& member) {
  return member.archive ? attempt_to_read_run(*member.archive, member.run) : ReadRun();
}

void slim(CaseReport& report, const Gated& gated) {
  for (MetricReport& metric : report.metrics) {
    std::erase_if(metric.figures, [&](const auto& each) {
      return !(metric.headline && each.first == Statistic::Median) &&
             !gated.contains({report.benchmark, metric.name, each.first});
    });
  }
  std::erase_if(report.metrics, [](const MetricReport& metric) { return metric.figures.empty(); });
  report.metrics.shrink_to_fit();
  report.identity = report.effective = {};
}

class Assembly {
 public:
  explicit Assembly(const KnownParameters& known) : known_(known) {}

  void add(const FleetMember& member, ReadRun loaded) {
    NodeReport& node =
        fleet_.nodes.emplace_back(NodeReport{.name = member.node, .reason = member.absence});
    if (!loaded.fault.empty()) note_fault(node, loaded.fault);
    if (!loaded.stored) {
      node.is_missing = loaded.fault.empty();
      return;
    }
    StoredRun& stored = *loaded.stored;
    JudgedRun& run = stored.run;
    node.run = run.id;
    node.machine = run.machine;
    node.ended = run.ended;
    node.is_missing = run.outcome == Outcome::Interrupted;
    if (!node.is_missing) node.reason.clear();
    if (node.is_missing && node.reason.empty()) node.reason = "its run was interrupted";
    for (const std::string& fault : run.faults) note_fault(node, fault);
    add_heading(run);
    if (!node.is_missing) add_siblings(stored, member.node);
    if (!node.is_missing) coverage_.add(member.node, stored.plan);
    const Gated gated = gated_in(stored.plan);
    for (CaseReport& report : run.cases) {
      slim(report, gated);
      report.node = member.node;
      fleet_.cases.push_back(std::move(report));
    }
    for (GateReport& gate : run.gates) {
      // What an interruption cut off is told once, as the node's absence.
      if (node.is_missing && gate.verdict == Verdict::NotRun) continue;
      gate.node = member.node;
      fleet_.gates.push_back(std::move(gate));
    }
  }

  JudgedRun finish(const FleetRules& rules) && {
    std::vector<GateReport> across = std::move(siblings_).judge();
    fleet_.gates.reserve(fleet_.gates.size() + across.size() + fleet_.nodes.size());
    std::ranges::move(across, std::back_inserter(fleet_.gates));
    std::ranges::move(coverage_.gaps(), std::back_inserter(fleet_.gates));
    judge_nodes();
    const auto missing =
        static_cast<std::size_t>(std::ranges::count(fleet_.nodes, true, &NodeReport::is_missing));
    for (const NodeReport& node : fleet_.nodes) {
      if (!node.is_missing) continue;
      fleet_.gates.push_back({.name = "the node finishes its run",
                              .reason = node.reason,
                              .optional = missing <= rules.allowed_missing,
                              .node = node.name});
    }
    conclude(fleet_, std::nullopt, rules.allow_unproven);
    return std::move(fleet_);
  }

 private:
  void note_fault(NodeReport& node, const std::string& fault) {
    node.outcome = Outcome::Error;
    node.reason = fault;
    fleet_.faults.push_back(node.name + ": " + fault);
  }

  void add_heading(const JudgedRun& run) {
    constexpr std::size_t kMostNotes = 20;
    for (const std::string& suite : run.suites) add_once(fleet_.suites, suite);
    for (const std::string& note : run.limitations) {
      if (fleet_.limitations.size() < kMostNotes) add_once(fleet_.limitations, note);
    }
    if (fleet_.machine.empty()) fleet_.machine = run.machine;
    if (fleet_.machine != run.machine) fleet_.machine = "several kinds";
    fleet_.duration = std::max(fleet_.duration, run.duration);
    fleet_.ended = std::max(fleet_.ended, run.ended);
    fleet_.deselected += run.deselected;
  }

  void add_siblings(const StoredRun& stored, const std::string& node) {
    const std::string machine =
        canonical_json(Value::List{stored.machine["cpu"], stored.machine["architecture"],
                                   stored.machine["cpu_count"], stored.machine["simulated"]});
    std::vector<const CaseReport*> finished(stored.plan.cases.size());
    for (const CaseReport& report : stored.run.cases) finished.at(report.index) = &report;
    for (const PlannedGate& gate : stored.plan.gates) {
      if (!gate.outlier || gate.outlier->across != kNodeAxis) continue;
      // Nodes that their configs hold to other limits are of another class.
      std::string limits;
      for (const PlannedGate& other : stored.plan.gates) {
        if (other.benchmark == gate.benchmark && !other.outlier) limits += other.text;
      }
      for (const std::vector<Binding>& group : gate.groups) {
        const std::size_t index = *group.front().front();
        const PlannedCase& planned = stored.plan.cases[index];
        GateReport verdict = blank_report(gate);
        verdict.case_id = planned.id;
        verdict.node = node;
        siblings_.add(
            gate, finished[index],
            fmt::format("{} {} {}", fingerprint(stored.plan, planned, known_), machine, limits),
            std::move(verdict));
      }
    }
  }

  /// Each as a run of its own would be.
  void judge_nodes() {
    std::unordered_map<std::string, Tally> tallies;
    for (const CaseReport& report : fleet_.cases) tallies[report.node].add(report);
    for (const GateReport& gate : fleet_.gates) tallies[gate.node].add(gate);
    for (NodeReport& node : fleet_.nodes) {
      Tally& tally = tallies[node.name];
      node.is_bad = tally.fails || tally.errs;
      tally.errs = tally.errs || node.outcome == Outcome::Error;
      tally.lacks = tally.lacks || node.is_missing;
      node.outcome = tally.outcome();
      // Else a node on which every case was skipped would hide among the others.
      if (!tally.measured && node.outcome == Outcome::NotRun && !node.is_missing)
        fleet_.gates.push_back(
            {.name = "the node measures something", .reason = "no case ran", .node = node.name});
    }
  }

  const KnownParameters& known_;
  JudgedRun fleet_;
  Siblings siblings_;
  Coverage coverage_;
};

}  // namespace

JudgedRun judge_fleet(const std::vector<FleetMember>& members, const FleetRules& rules,
                      const KnownParameters& known) {
  Assembly assembly(known);
  make_ahead(
      members.size(), [&](std::size_t index) { return load(members[index]); },
      [&](std::size_t index, ReadRun loaded) { assembly.add(members[index], std::move(loaded)); });
  return std::move(assembly).finish(rules);
}

bool is_earlier_name(const std::string& a, const std::string& b) {
  return ::strverscmp(a.c_str(), b.c_str()) < 0;
}

}  // namespace ikbench::analysis
