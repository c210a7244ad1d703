#pragma once

#include <string>
#include <vector>

#include "harness/os/descriptor.h"
#include "harness/types/registry.h"

namespace ikbench::runner {

/// Answers a Step::Probe.
using Prober = Json (*)(const Json& request, const Registry& registry);

/// The worker's side: answers requests on `socket` until it closes, and gives the exit status.
int serve_requests(const Descriptor& socket, const Registry& registry, Prober prober);

/// Our environment, with the BENCHMARK_* variables renamed. Google Benchmark obeys them as it
/// loads, and some make it run nothing. A worker renames them back for the programs that it starts.
std::vector<std::string> worker_environment();

}  // namespace ikbench::runner
