#pragma once

#include <string>
#include <vector>

#include "harness/suite/read/parameter.h"
#include "harness/suite/read/variables.h"
#include "harness/suite/yaml/diagnostics.h"
#include "harness/suite/yaml/node.h"
#include "harness/types/declaration.h"

namespace ikbench::suite {

struct Axis {
  std::string name;
  NodePtr key;
  /// The parameter that it sets. Without one it is only used as ${name}.
  const ParameterSpec* parameter = nullptr;
  /// The parameter that says how its values are spelled: its own, or one that it is the whole of.
  const ParameterSpec* spelled_as = nullptr;
  /// A variable gives its values, so --set may have changed them.
  bool variable = false;
};

struct AxisValue {
  Axis axis;
  NodePtr node;
  /// As case ids have it, before percent-encoding.
  std::string spelled;
  /// If the axis sets a parameter.
  Setting setting;
};

/// `written` need not be resolved. Throws SuiteMistake.
AxisValue read_axis_value(const Axis& axis, const NodePtr& written, Scope& scope);

/// A list, a range or a single value. Complains of each bad value, and leaves it out.
std::vector<AxisValue> read_axis_values(const Axis& axis, const NodePtr& written, Scope& scope,
                                        Diagnostics& diagnostics);

/// Equal for two spellings of one quantity, such as "4k" and "4KiB".
std::string matching_key(const std::string& spelled);

}  // namespace ikbench::suite
