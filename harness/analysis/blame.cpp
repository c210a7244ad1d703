#include "harness/analysis/blame.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <string_view>

#include "harness/base/json.h"
#include "harness/base/text.h"

namespace ikbench::analysis {
namespace {

using Names = std::set<std::string_view>;

constexpr std::size_t kMostBlameNotes = 5;

/// Such a gate may hold the nodes to the wrong limit, but they did fail it.
std::vector<std::string> notes_of_common_failures(const JudgedRun& fleet) {
  const auto judged = std::ranges::count_if(
      fleet.nodes, [](const NodeReport& node) { return node.run && !node.is_missing; });
  std::map<std::string_view, Names> failures;
  for (const GateReport& gate : fleet.gates) {
    if (gate.finds_fault()) failures[gate.name].insert(gate.node);
  }
  std::vector<std::string> notes;
  for (const auto& [gate, nodes] : failures) {
    if (judged > 1 && std::ssize(nodes) >= judged && notes.size() < kMostBlameNotes) {
      notes.push_back(fmt::format(
          "every node that ran fails '{}': check the suite and its config before you drain any",
          gate));
    }
  }
  return notes;
}

}  // namespace

void Blame::add(const std::string& node, const records::StoredRun& stored) {
  for (const CaseReport& report : stored.run.cases) {
    const PlannedCase& planned = stored.plan.cases.at(report.index);
    Counts& counts = counts_[std::hash<std::string>()(
        fmt::format("{} {} {}", report.id, canonical_json(stored.plan.shown_parameters_of(planned)),
                    planned.sampling.timeout.value_or(Seconds(0)).count()))];
    if (report.status == Status::Ok) ++counts.measured;
    if (report.status != Status::Error) continue;
    ++counts.errors;
    errors_.push_back({node, report.id, report.reason, report.is_machine_fault, &counts});
  }
}

void Blame::assign(JudgedRun& fleet) const {
  Names bad;
  // By case.
  std::map<std::string_view, std::vector<const Error*>> excused;
  for (const Error& error : errors_) {
    if (error.is_machine_fault || error.counts->measured >= error.counts->errors) {
      bad.insert(error.node);
    } else {
      excused[error.case_id].push_back(&error);
    }
  }
  std::vector<std::string> notes;
  for (const auto& [id, errors] : excused) {
    if (notes.size() == kMostBlameNotes) break;
    notes.push_back(fmt::format(
        "{} ended in error on {} of {}. The fault may lie in the suite, or in something that nodes "
        "share, so it makes no node bad: {}",
        id, errors.size(), count_of(fleet.nodes.size(), "node"), errors.front()->reason));
  }
  for (const GateReport& gate : fleet.gates) {
    if (gate.finds_fault()) bad.insert(gate.node);
  }
  for (NodeReport& node : fleet.nodes) node.is_bad = bad.contains(node.name);
  std::ranges::move(notes_of_common_failures(fleet), std::back_inserter(notes));
  fleet.limitations.insert(fleet.limitations.begin(), notes.begin(), notes.end());
}

}  // namespace ikbench::analysis
