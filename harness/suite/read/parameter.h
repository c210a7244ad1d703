#pragma once

#include <ikbench/json.h>

#include <string>

#include "harness/suite/read/variables.h"
#include "harness/suite/yaml/node.h"
#include "harness/types/declaration.h"

namespace ikbench::suite {

/// One parameter's value, in the two forms of Settings.
struct Setting {
  Json actual;
  Json shown;
};

/// Substitutes variables, after splitting a command into its words.
NodePtr resolve_parameter(const ParameterSpec& spec, const NodePtr& written, Scope& scope);

/// Converts a resolved node as the parameter's type says. Throws SuiteMistake.
Setting convert(const ParameterSpec& spec, const Node& node);

/// A command that is no workload's parameter, such as `setup`. Throws SuiteMistake.
Setting read_command(const std::string& key, const NodePtr& written, Scope& scope);

/// The declared default, as if it had been written at `location`.
Setting default_of(const ParameterSpec& spec, const Location& location);

/// The one spelling of a Setting's `shown` value.
std::string spell_setting(const ParameterSpec& spec, const Json& shown);

}  // namespace ikbench::suite
