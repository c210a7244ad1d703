#pragma once

// Suites → a plan. Nothing here measures.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/base/diagnostic.h"
#include "harness/types/plan.h"
#include "harness/types/registry.h"

namespace ikbench::suite {

/// The second tree of `--against`.
class BaseTree {
 public:
  virtual ~BaseTree() = default;
  /// Runs each command in both trees. It is called once the suites are known to be sound.
  virtual void build(const std::vector<Json>& commands) = 0;
  /// A parameter's value, with its paths into the work tree turned into paths into this one.
  virtual Json relocate(const ParameterSpec& spec, Json value) const = 0;
};

/// What the command line asks for.
struct Request {
  std::vector<std::string> suites;
  std::vector<std::string> configs;
  /// Each is name=value.
  std::vector<std::string> assignments;
  /// A case is selected if this accepts its id, and its benchmark has one of the tags.
  std::function<bool(const std::string& id)> filter;
  std::vector<std::string> tags;
  /// If set, each benchmark that runs a program gets the variants `base` and `change`.
  BaseTree* base = nullptr;
  /// The texts of those of `suites` that are no files.
  std::map<std::string, std::string> texts;
};

/// Asks the machine for the values of a parameter that is `all`.
using Discover = std::function<Discovery(const Workload& workload, const std::string& parameter,
                                         const Json& parameters, std::optional<Seconds> timeout)>;

struct Planned {
  /// Absent if any diagnostic is an error.
  std::optional<Plan> plan;
  std::vector<Diagnostic> diagnostics;
};

/// `discover` is called only once the suites have been found free of other mistakes.
Planned make_plan(const Request& request, const Registry& registry, const Discover& discover);

/// The name under which runs of the suite in this file are recorded, unless a --set changes it.
std::string name_in(const std::string& path);

}  // namespace ikbench::suite
