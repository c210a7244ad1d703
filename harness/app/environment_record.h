#pragma once

#include "harness/evidence/record.h"

namespace ikbench::app {

/// The machine and the build. Its summary is one line for reports, and its limitations hold for
/// the whole run. No vendor library is loaded: a device's facts are in the records of its cases.
evidence::Draft draft_environment();

}  // namespace ikbench::app
