#pragma once

// This process's environment variables.

#include <string>
#include <vector>

namespace ikbench {

/// Each as NAME=value.
std::vector<std::string> own_environment();

/// Empty if it is not set.
std::string environment_variable(const std::string& name);

}  // namespace ikbench
