#pragma once

// Our own YAML tree: bounded, with source positions, and with scalars left as text.

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/suite/yaml/source.h"

namespace ikbench::suite {

struct Node;
/// Aliases and variables share nodes, so none changes once it is made.
using NodePtr = std::shared_ptr<const Node>;

struct Entry {
  NodePtr key;
  NodePtr value;
};

struct Node {
  enum class Kind { Null, Scalar, List, Map };

  Kind kind = Kind::Null;
  /// A scalar's text, a null's spelling, or a --set list as it was typed.
  std::string text;
  /// The text with `${env.NAME}` and `${cwd}` left in, if it holds any.
  std::optional<std::string> unresolved;
  std::vector<NodePtr> items;
  std::vector<Entry> entries;
  Location location;
  /// Where a variable brought this value in.
  Location used_at;
  /// Variables have been substituted in it, and must not be again.
  bool resolved = false;
  /// What it comes to with every alias written out.
  std::size_t nodes = 1;
  std::size_t bytes = 0;
  std::size_t depth = 0;

  bool is_null() const { return kind == Kind::Null; }
  bool is_scalar() const { return kind == Kind::Scalar; }
  bool is_list() const { return kind == Kind::List; }
  bool is_map() const { return kind == Kind::Map; }
  /// The text that ids and records may hold.
  const std::string& shown() const { return unresolved ? *unresolved : text; }
  /// The entry called `key`, or nullptr.
  const Entry* entry(std::string_view key) const;
  NodePtr find(std::string_view key) const;
};

/// Adds up a node's sizes. Throws SuiteMistake if it is past a limit.
NodePtr finish(Node node);

/// A scalar that needs no substitution.
NodePtr literal(std::string text, Location location);

/// "a list", "nothing".
std::string_view describe(const Node& node);

}  // namespace ikbench::suite
