#pragma once

// What `ikbench workloads` prints.

#include <string>
#include "harness/types/registry.h"

namespace ikbench::reporters {

std::string describe_workload(const Declaration& declaration);
std::string workloads_overview(const Registry& registry);
/// docs/workloads.md.
std::string workloads_page(const Registry& registry);

}  // namespace ikbench::reporters
