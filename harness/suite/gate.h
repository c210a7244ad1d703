#pragma once

// One gate as it was written: validated, but not yet bound to cases.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/core/plan.h"
#include "harness/gates/parser.h"
#include "harness/suite/complaints.h"
#include "harness/suite/expansion.h"
#include "harness/suite/variables.h"

namespace ikbench::suite {

/// The benchmarks of a run.
struct Catalogue {
  std::vector<Expanded> benchmarks;
  /// In the same order.
  std::vector<gates::Measured> measured;
  /// Benchmarks that had mistakes. Their gates wait until those are mended.
  std::set<std::string> broken;

  std::optional<std::size_t> find(const std::string& name) const;
};

struct Gate {
  PlannedGate planned;
  /// Or the regression, or the outlier.
  NodePtr check;
  /// The benchmark of each case in a Binding, as places in the catalogue.
  std::vector<std::size_t> sources;
  NodePtr where;
  std::vector<Condition> conditions;
};

/// Gives nothing if it had to complain, or if the gate depends on a broken benchmark.
std::optional<Gate> read_gate(const Node& node, Scope& scope, const Catalogue& catalogue,
                              Complaints& complaints);

}  // namespace ikbench::suite
