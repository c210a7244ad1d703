#include "harness/suite/yaml/node.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/suite/yaml/diagnostics.h"
#include "harness/suite/yaml/limits.h"

namespace ikbench::suite {

const Entry* Node::entry(std::string_view key) const {
  const auto found =
      std::ranges::find_if(entries, [&](const Entry& entry) { return entry.key->text == key; });
  return found == entries.end() ? nullptr : &*found;
}

NodePtr Node::find(std::string_view key) const {
  const Entry* found = entry(key);
  return found != nullptr ? found->value : nullptr;
}

NodePtr finish(Node node) {
  node.nodes = 1;
  node.bytes = node.text.size();
  node.depth = 0;
  const auto count = [&](const NodePtr& child) {
    node.nodes += child->nodes;
    node.bytes += child->bytes;
    node.depth = std::max(node.depth, child->depth + 1);
  };
  std::ranges::for_each(node.items, count);
  for (const Entry& entry : node.entries) {
    count(entry.key);
    count(entry.value);
  }
  if (node.nodes > kMostNodes || node.bytes > kMostText) {
    throw SuiteMistake(
        node,
        fmt::format("this expands past the limit of {}",
                    node.nodes > kMostNodes ? count_of(kMostNodes, "node")
                                            : fmt::format("{} MiB of text", kMostText >> 20)),
        "use fewer aliases or variables inside each other");
  }
  if (node.depth > kDeepestNesting) {
    throw SuiteMistake(node,
                       fmt::format("this is nested past the limit of {} levels", kDeepestNesting),
                       "flatten it");
  }
  return std::make_shared<const Node>(std::move(node));
}

NodePtr literal(std::string text, Location location) {
  return finish({.kind = Node::Kind::Scalar,
                 .text = std::move(text),
                 .location = std::move(location),
                 .resolved = true});
}

std::string_view describe(const Node& node) {
  switch (node.kind) {
    case Node::Kind::Null: return "nothing";
    case Node::Kind::Scalar: return "a single value";
    case Node::Kind::List: return "a list";
    case Node::Kind::Map: return "a map";
  }
  return {};
}

}  // namespace ikbench::suite
