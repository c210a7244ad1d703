#pragma once

// Whether a case's error is the machine's fault, or may be the suite's. Nodes are drained on this,
// so an error is the machine's only if its cause or the other nodes show it.

#include <cstddef>
#include <string>
#include <unordered_map>
#include <vector>

#include "harness/records/stored_run.h"

namespace ikbench::analysis {

/// Finds the bad nodes of a fleet.
class Blame {
 public:
  void add(const std::string& node, const records::StoredRun& stored);

  /// Sets each node's `is_bad`, from these runs and the fleet's gates. Adds a note of each error
  /// that it holds against no node, and of each gate that every node fails.
  void assign(JudgedRun& fleet) const;

 private:
  /// How one case with the same settings ended, over all the nodes.
  struct Counts {
    std::size_t measured = 0;
    std::size_t errors = 0;
  };
  struct Error {
    std::string node;
    std::string case_id;
    std::string reason;
    bool is_machine_fault = false;
    const Counts* counts = nullptr;
  };

  /// By a hash of the case's id and settings.
  std::unordered_map<std::size_t, Counts> counts_;
  std::vector<Error> errors_;
};

}  // namespace ikbench::analysis
