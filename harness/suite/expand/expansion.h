#pragma once

// A benchmark → its cases.

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "harness/gates/parser.h"
#include "harness/suite/read/benchmark.h"
#include "harness/suite/suite.h"
#include "harness/suite/yaml/diagnostics.h"
#include "harness/types/plan.h"

namespace ikbench::suite {

/// The places of the cases that have each key, in order.
using CaseIndex = std::unordered_map<std::string, std::vector<std::size_t>>;

struct Expanded {
  Benchmark benchmark;
  std::vector<PlannedCase> cases;
  /// The parameters that are, or were, `all` in some case.
  std::set<std::string> discovered;
  /// What index_by has made, since there may be a gate for each case.
  mutable std::map<std::vector<std::string>, std::shared_ptr<const CaseIndex>> indexes;

  /// A case's value of an axis or parameter, in its one spelling.
  std::optional<std::string> coordinate(const PlannedCase& planned, const std::string& name) const;
  Json parameters_of(const PlannedCase& planned) const;
  /// The names of the axes, discovered ones included.
  std::set<std::string> axis_names() const;
  /// Equal for cases that agree on these axes or parameters. For one, it is the matching key.
  std::string key_of(const PlannedCase& planned, const std::vector<std::string>& axes) const;
  std::shared_ptr<const CaseIndex> index_by(const std::vector<std::string>& axes) const;
  /// What checks may ask of it.
  gates::Measured measured() const;
};

/// Leaves `all` in place. `room` is how many more cases the run may have. Throws SuiteMistake.
Expanded expand(Benchmark benchmark, std::size_t room, Diagnostics& diagnostics);

/// Replaces each case that has an `all` with one for each value on this machine.
void discover_axes(Expanded& expanded, const Discover& discover, std::size_t room);

}  // namespace ikbench::suite
