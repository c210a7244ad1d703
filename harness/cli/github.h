#pragma once

#include "harness/types/judged_run.h"

namespace ikbench::cli {

/// Under GitHub Actions, adds to the step's summary and annotates the gates that did not pass.
/// Nobody asked for either, so a summary that cannot be written is only a warning.
void tell_github(const JudgedRun& run);

}  // namespace ikbench::cli
