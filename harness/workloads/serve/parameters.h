#pragma once

// The parameters that `serve` and `serve_capacity` share.

#include <cstddef>
#include <optional>
#include <vector>

#include "harness/serving/llm/server.h"
#include "harness/serving/load/slo.h"
#include "harness/types/workload.h"

namespace ikbench::serve {

inline constexpr double kMostConcurrency = 65536;
inline constexpr double kLeastRate = 1e-3;
inline constexpr double kMostRate = 1e6;

/// `own` come after those that say which server, and before the rest.
std::vector<ParameterSpec> declare_parameters(std::vector<ParameterSpec> own);
std::vector<Problem> validate_shared(const Parameters& parameters);

/// Reads the API key from the environment. Throws std::runtime_error.
serving::ServerOptions server_options_of(const Parameters& parameters);
std::vector<serving::Objective> slo_of(const Parameters& parameters);

std::optional<std::size_t> count_in(const Json& value);

}  // namespace ikbench::serve
