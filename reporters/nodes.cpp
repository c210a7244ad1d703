#include "reporters/nodes.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "harness/base/text.h"
#include "reporters/reporters.h"
#include "reporters/summary.h"

namespace ikbench::reporters {

std::string count_nodes(const JudgedRun& fleet) {
  const auto count = [&](const auto& holds) { return std::ranges::count_if(fleet.nodes, holds); };
  const auto verb = [](auto n) { return n == 1 ? "is" : "are"; };
  const std::string all = count_of(fleet.nodes.size(), "node");
  const auto bad = count([](const NodeReport& node) { return node.is_bad; });
  const auto good = count([](const NodeReport& node) { return node.outcome == Outcome::Pass; });
  const auto missing =
      count([](const NodeReport& node) { return node.is_missing && !node.is_bad; });
  std::string text = bad > 0 ? fmt::format("{} of {} {} bad", bad, all, verb(bad))
                             : fmt::format("{} of {} passed", good, all);
  if (missing > 0) text += fmt::format(", {} {} missing", missing, verb(missing));
  if (const auto rest = std::ssize(fleet.nodes) - bad - good - missing; rest > 0)
    text += fmt::format(", {} {} in doubt", rest, verb(rest));
  return text;
}

std::vector<std::string> bad_nodes(const JudgedRun& fleet) {
  std::vector<std::string> names;
  for (const NodeReport& node : fleet.nodes) {
    if (node.is_bad) names.push_back(node.name);
  }
  return names;
}

std::vector<const GateReport*> NodeAccount::troubles() const {
  std::vector<const GateReport*> found = gates;
  // A missing node's own reason says what the one gate without a case would.
  std::erase_if(found, [&](const GateReport* gate) {
    return gate->effect() == Verdict::Pass || is_excused(*gate) ||
           (node->is_missing && !gate->case_id);
  });
  std::ranges::stable_sort(found, {}, [](const GateReport* gate) { return precedence_of(*gate); });
  return found;
}

std::vector<NodeAccount> list_nodes(const JudgedRun& fleet) {
  std::vector<NodeAccount> accounts;
  std::unordered_map<std::string_view, std::size_t> places;
  for (const NodeReport& node : fleet.nodes) {
    places.emplace(node.name, accounts.size());
    accounts.push_back({&node});
  }
  for (const GateReport& gate : fleet.gates) accounts[places.at(gate.node)].gates.push_back(&gate);
  for (const CaseReport& report : fleet.cases)
    accounts[places.at(report.node)].cases.push_back(&report);
  std::ranges::stable_sort(accounts, {}, [](const NodeAccount& each) {
    return each.node->is_bad                     ? 0
           : each.node->is_missing               ? 1
           : each.node->outcome != Outcome::Pass ? 2
                                                 : 3;
  });
  return accounts;
}

JudgedRun as_one_run(JudgedRun fleet) {
  for (CaseReport& report : fleet.cases) report.id = report.node + ": " + report.id;
  for (GateReport& gate : fleet.gates)
    gate.case_id = gate.case_id ? gate.node + ": " + *gate.case_id : gate.node;
  fleet.nodes.clear();
  return fleet;
}

std::string nodes_report(const JudgedRun& run, const Presentation& /*presentation*/) {
  std::vector<std::string> names = bad_nodes(run);
  // One node's run, so that a script can treat it as a fleet of one.
  if (const auto own = run.labels.find(kNodeAxis);
      run.nodes.empty() && own != run.labels.end() &&
      (std::ranges::any_of(run.gates, &GateReport::finds_fault) ||
       std::ranges::any_of(run.cases, &CaseReport::is_machine_fault)))
    names.push_back(own->second);
  return names.empty() ? "" : printable(join(names, ",")) + "\n";
}

}  // namespace ikbench::reporters
