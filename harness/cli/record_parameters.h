#pragma once

#include <filesystem>

#include "harness/core/plan.h"
#include "harness/core/workload.h"

namespace ikbench::cli {

/// Puts the earlier result in place of each parameter that names one. Throws Mistake if it is not
/// there, or does not verify.
void fetch_named_records(Plan& plan, const Registry& registry, const std::filesystem::path& store);

}  // namespace ikbench::cli
