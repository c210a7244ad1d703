#pragma once

#include "harness/types/judged_run.h"
#include "harness/types/plan.h"

namespace ikbench::records {

/// Whether a case's error is the machine's fault, by its cause alone: a driver that fails, crashes
/// or hangs, data that comes back wrong, or an I/O error. It goes by the reason's words, since
/// those are all that a case's record holds.
bool is_machine_fault(const CaseReport& report, const PlannedCase& planned);

}  // namespace ikbench::records
