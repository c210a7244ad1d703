#pragma once

// The parameters with which a workload names a server, and how to reach it.

#include <memory>
#include <string>
#include <vector>

#include "harness/serving/llm/server.h"
#include "harness/types/workload.h"

namespace ikbench::serving {

/// `own` come after those that say which server, and before those of the connection.
std::vector<ParameterSpec> with_server_parameters(const std::vector<ParameterSpec>& own);
std::vector<Problem> validate_server(const Parameters& parameters);
/// Reads the API key from the environment. Throws std::runtime_error.
ServerOptions server_options_of(const Parameters& parameters);

/// `reference_model` and `reference_api_key_env`, for a workload that has a `reference`.
std::vector<ParameterSpec> reference_parameters();
/// The server's own key and headers are never sent to the reference.
std::unique_ptr<Server> open_reference(const Parameters& parameters);

Readiness readiness_to_ask();

/// "qwen on vllm 0.9".
std::string name_of(const Server& server);
/// Fills in the subject, the engine and the model.
void describe_server(const Server& server, Result& result);

}  // namespace ikbench::serving
