#pragma once

// What reports say of a fleet's nodes, whatever their layout.

#include <string>
#include <vector>

#include "harness/types/judged_run.h"

namespace ikbench::reporters {

/// "2 of 64 nodes are bad, 1 is missing".
std::string count_nodes(const JudgedRun& fleet);

/// In the fleet's order.
std::vector<std::string> bad_nodes(const JudgedRun& fleet);

struct NodeAccount {
  const NodeReport* node = nullptr;
  /// All its verdicts, in the fleet's order.
  std::vector<const GateReport*> gates;
  std::vector<const CaseReport*> cases;

  /// The verdicts that kept it from passing, failures first.
  std::vector<const GateReport*> troubles() const;
};

/// Bad nodes first, then missing ones, and those that passed last.
std::vector<NodeAccount> list_nodes(const JudgedRun& fleet);

/// For formats that know nothing of nodes: each case's id starts with its node, as in "n2: a/n:1".
JudgedRun as_one_run(JudgedRun fleet);

}  // namespace ikbench::reporters
