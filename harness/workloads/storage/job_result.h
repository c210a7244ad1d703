#pragma once

// The metrics of `storage`, and how they come from a job.

#include <ikbench/declaration.h>
#include <ikbench/result.h>

#include <vector>

#include "harness/workloads/storage/job.h"

namespace ikbench::storage {

std::vector<MetricSpec> declare_metrics();

/// With the settings that were used, and what looks wrong.
Result result_of(const Settings& settings, const JobReport& report);

}  // namespace ikbench::storage
