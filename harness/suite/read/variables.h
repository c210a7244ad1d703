#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "harness/suite/yaml/node.h"

namespace ikbench::suite {

using NamedNodes = std::map<std::string, NodePtr, std::less<>>;

/// What a value in a list or a map is charged, beside its text.
inline constexpr std::size_t kBytesOfAValue = 32;

/// What substitution has read, over all the suites of a run.
struct Usage {
  std::set<std::string> variables;
  std::set<std::pair<std::string, std::string>> values;
  std::map<std::string, std::string> environment;
  /// About how many bytes planning has built or copied.
  std::size_t planned_bytes = 0;

  /// Counts bytes towards the limit of a plan. Throws FinalMistake, which points at `node`.
  void charge(std::size_t bytes, const Node& node);
};

/// Substitutes `${name}`. A variable's own value is substituted when it is used, so it may name
/// later variables, and axes.
class Scope {
 public:
  /// `names`, such as axes, are resolved already, and hide variables of the same name.
  Scope(const NamedNodes& variables, Usage& usage, NamedNodes names = {});

  /// Throws SuiteMistake. Gives nullptr for nullptr.
  NodePtr resolve(const NodePtr& node);
  /// Resolves a whole-value variable, and leaves what is inside a list or a map for later.
  NodePtr unwrap(const NodePtr& node);

  /// Which of `axes` the node names, itself or through variables.
  std::set<std::string> axes_in(const NodePtr& node, const std::set<std::string>& axes) const;

  void charge(std::size_t bytes, const Node& node) const { usage_->charge(bytes, node); }

  /// Forgets what the variables came to, since they may use these names.
  Scope with_names(NamedNodes names) const;

 private:
  NodePtr look_up(const std::string& name, const Node& user);
  NodePtr read_environment(const std::string& name, const Node& user);
  NodePtr resolve_scalar(const Node& node);
  NodePtr resolve_list(const Node& node);
  void spend(std::size_t bytes, const Node& node);

  const NamedNodes* variables_;
  Usage* usage_;
  NamedNodes names_;
  /// Those, and the variables that have been resolved.
  NamedNodes known_;
  std::vector<std::string> in_progress_;
  std::size_t spent_ = 0;
};

/// The name, if the node is "${name}" and nothing else.
std::optional<std::string> whole_variable(const Node& node);

/// The names in each "${name}" within the node.
std::set<std::string> variables_in(const Node& node);

/// Whether a variable or an axis may be called this.
bool is_variable_name(std::string_view name);

}  // namespace ikbench::suite
