#include "harness/analysis/coverage.h"

#include <algorithm>
#include <iterator>

#include "harness/base/text.h"

namespace ikbench::analysis {

void Coverage::add(const std::string& node, const Plan& plan) {
  Scope scope{{}, plan.left_out};
  for (const PlannedCase& planned : plan.cases) {
    scope.first.insert(plan.benchmarks.at(planned.benchmark).name);
    cases_.insert(planned.id);
  }
  benchmarks_.insert(scope.first.begin(), scope.first.end());
  nodes_[std::move(scope)].push_back(node);
}

std::vector<GateReport> Coverage::gaps() const {
  std::vector<GateReport> gaps;
  for (const auto& [scope, nodes] : nodes_) {
    std::vector<std::string> lacking;
    std::ranges::set_difference(benchmarks_, scope.first, std::back_inserter(lacking));
    if (lacking.empty())
      std::ranges::copy_if(scope.second, std::back_inserter(lacking),
                           [&](const std::string& id) { return cases_.contains(id); });
    if (lacking.empty()) continue;
    for (const std::string& node : nodes)
      gaps.push_back({.name = "the node runs what the others do",
                      .reason = "it left out " + shorten(join(lacking, ", "), 200),
                      .node = node});
  }
  return gaps;
}

}  // namespace ikbench::analysis
