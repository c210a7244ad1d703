#pragma once

// One gate as it was written: validated, but not yet bound to cases.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <memory>
#include "harness/gates/parser.h"
#include "harness/suite/expand/expansion.h"
#include "harness/suite/read/variables.h"
#include "harness/suite/yaml/diagnostics.h"
#include "harness/types/plan.h"

namespace ikbench::suite {

/// The benchmarks of a run.
class Catalogue {
 public:
  std::vector<Expanded> benchmarks;
  /// In the same order.
  std::vector<gates::Measured> measured;
  /// Benchmarks that had mistakes. Their gates wait until those are mended.
  std::set<std::string> broken;

  /// Throws SuiteMistake, and then adds nothing.
  void add(Expanded expanded, Diagnostics& diagnostics);
  std::optional<std::size_t> find(std::string_view name) const;
  /// The benchmarks whose name and a point stand anywhere in the text.
  std::set<std::size_t> named_in(std::string_view text) const;

 private:
  std::map<std::string, std::size_t, std::less<>> places_;
  std::set<std::size_t> name_lengths_;
};

struct Gate {
  PlannedGate planned;
  /// Or the regression, or the outlier.
  NodePtr check;
  /// The benchmark of each case in a Binding, as places in the catalogue.
  std::vector<std::size_t> sources;
  NodePtr where;
  std::vector<Condition> conditions;
  /// Its `if`, as a gate on the same cases.
  std::shared_ptr<Gate> condition;
};

/// Gives nothing if it had to complain, or if the gate depends on a broken benchmark.
std::optional<Gate> read_gate(const Node& node, Scope& scope, const Catalogue& catalogue,
                              Diagnostics& diagnostics);

}  // namespace ikbench::suite
