#pragma once

// What the harness asks of a declaration.

#include <ikbench/declaration.h>

#include "harness/base/quantity.h"

namespace ikbench {

/// With `all` for a discoverable parameter.
std::vector<std::string> keywords_of(const ParameterSpec& spec);

/// For the types that are numbers.
std::optional<Dimension> dimension_of(ParameterType type);

std::string_view name_of(ParameterType type);
std::string_view name_of(Role role);
std::string_view name_of(MetricKind kind);
std::string_view name_of(Better better);
std::string_view name_of(Mode mode);

}  // namespace ikbench
