#pragma once

// One benchmark as it was written: validated, but not yet expanded into cases.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/suite/read/axis.h"
#include "harness/suite/read/documents.h"
#include "harness/suite/read/variables.h"
#include "harness/suite/yaml/diagnostics.h"
#include "harness/types/plan.h"
#include "harness/types/registry.h"

namespace ikbench::suite {

/// One key of `exclude` or `where`: a case meets it if it has any of the values.
struct Condition {
  Axis axis;
  std::vector<AxisValue> values;
  /// Each value's matching key, and its place in `values`.
  std::map<std::string, std::size_t> keys;
};

struct Exclusion {
  NodePtr node;
  std::vector<Condition> conditions;
};

/// With --against, the variant that is measured in the other commit's tree.
inline constexpr const char* kBaseVariant = "base";

struct Variant {
  /// On the axis `variant`.
  AxisValue value;
  NamedNodes with;
  /// The keys of the service that it changes.
  NamedNodes service;
};

struct Benchmark {
  PlannedBenchmark planned;
  NodePtr name;
  const Workload* workload = nullptr;
  Scope scope;

  /// The parameters and the sampling keys as written, defaults included.
  NamedNodes with;
  NamedNodes sampling;
  /// Empty if it has no service.
  NamedNodes service;
  /// The parameters in `with` that use an axis. The others are in `planned`.
  std::vector<const ParameterSpec*> varying;
  /// Absent if a sampling key uses an axis.
  std::optional<Sampling> shared_sampling;

  /// Those of the matrix, then those that only `extra` has, then `variant`.
  std::vector<Axis> axes;
  std::vector<std::vector<AxisValue>> matrix;
  std::vector<Exclusion> exclusions;
  std::vector<std::vector<AxisValue>> extra;
  std::vector<Variant> variants;
  /// Its variants are those of --against.
  bool is_against = false;
  /// By name, as written.
  std::vector<Entry> derived;

  /// Whether it, or any of its variants, starts a server.
  bool has_service() const;
  /// The axis, or else the parameter, that `key` names. Throws SuiteMistake.
  Axis axis_named(const NodePtr& key) const;
  /// Reads a map of axes to values or lists of them. Throws SuiteMistake.
  std::vector<Condition> read_conditions(const NodePtr& map, std::string_view what,
                                         Scope& in) const;
};

/// Whether each key under `defaults: {with: …}` suited the workload of some benchmark.
using SharedParameters = std::map<NodePtr, bool>;

/// Gives nothing if it had to complain.
std::optional<Benchmark> read_benchmark(const WrittenBenchmark& written, const Scope& scope,
                                        const Registry& registry, bool is_against,
                                        SharedParameters& shared, Diagnostics& diagnostics);

}  // namespace ikbench::suite
