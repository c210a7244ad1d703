#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "harness/types/judged_run.h"

namespace ikbench::analysis {

/// Finds the nodes of a fleet that were asked to run less than others, and so pass more easily.
class Coverage {
 public:
  void add(const std::string& node, const Plan& plan);

  /// A NOT RUN for each such node.
  std::vector<GateReport> gaps() const;

 private:
  /// What a node was asked: its benchmarks, and the ids that --filter left out of them.
  using Scope = std::pair<std::set<std::string>, std::vector<std::string>>;

  std::map<Scope, std::vector<std::string>> nodes_;
  std::set<std::string> benchmarks_;
  std::set<std::string> cases_;
};

}  // namespace ikbench::analysis
