#pragma once

#include "harness/serving/llm/server.h"

namespace ikbench::quality {

/// Whether requests to both go to one endpoint and name one model, however the URLs were spelled.
bool is_same_server(const serving::Server& a, const serving::Server& b);

}  // namespace ikbench::quality
