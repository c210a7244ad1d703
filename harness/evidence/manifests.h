#pragma once

#include <vector>

#include "harness/evidence/archive.h"
#include "harness/evidence/entry.h"

namespace ikbench::evidence {

/// Every plan, run and fleet, newest first, with a run given its plan's suites and labels. It looks
/// only at the start of other records, so just after a fleet has written it is quicker than the
/// index.
std::vector<Entry> scan_manifests(const Archive& archive);

}  // namespace ikbench::evidence
