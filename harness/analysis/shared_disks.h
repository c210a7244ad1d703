#pragma once

#include "harness/types/judged_run.h"

namespace ikbench::analysis {

/// Adds a note to the run wherever one workload measured several paths that lie on one disk, since
/// they were probably meant to be different disks. It goes by each case's effective `volume`.
void note_shared_disks(JudgedRun& run);

}  // namespace ikbench::analysis
