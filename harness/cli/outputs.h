#pragma once

#include <functional>
#include <string>
#include <vector>
#include "harness/app/judgement.h"
#include "harness/app/observer.h"
#include "harness/app/options.h"

namespace ikbench::cli {

/// Calls `judge`, writes its result as each FORMAT=PATH of `reports` asks, and gives the exit code.
/// No report may overwrite one of `inputs`. Throws Mistake.
int judge_and_report(const std::vector<std::string>& reports, const app::Selection& inputs,
                     const std::function<app::Judgement(app::Observer&)>& judge);

}  // namespace ikbench::cli
