#pragma once

// Reads resolved nodes as the types that a suite needs. `what` names the key in a message.
// Each throws SuiteMistake.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/base/quantity.h"
#include "harness/suite/yaml/node.h"

namespace ikbench::suite {

const std::string& as_text(const Node& node, std::string_view what);
/// Text that is not empty and holds nothing from the environment.
const std::string& as_name(const Node& node, std::string_view what);
bool as_boolean(const Node& node, std::string_view what);
/// One of the lower-case `words`, in any letter case.
std::string as_choice(const Node& node, std::string_view what,
                      const std::vector<std::string>& words);
std::int64_t as_integer(const Node& node, std::string_view what);
Quantity as_quantity(const Node& node, std::string_view what, std::optional<Dimension> dimension);

/// A list's items. A single value counts as a list of one, and nothing as none.
std::vector<NodePtr> as_items(const NodePtr& node);
/// A map's entries. Nothing counts as none. `example` shows a right one.
const std::vector<Entry>& as_entries(const NodePtr& node, std::string_view what,
                                     std::string_view example);

/// Refuses a value outside the inclusive range.
void require_range(const Node& node, std::string_view what, double value, Dimension dimension,
                   std::optional<double> minimum, std::optional<double> maximum);

}  // namespace ikbench::suite
