#pragma once

#include "harness/core/result.h"
#include "harness/workloads/device_copy/copier.h"
#include "harness/workloads/device_copy/settings.h"

namespace ikbench::device_copy {

/// Adds `link_limit`, `link_gen` and `link_width`, the ceiling on `bandwidth`, and a finding if
/// the link is not the one expected. It reads the link while `copier` runs untimed copies.
void report_link(Copier& copier, const Settings& settings, Result& result);

}  // namespace ikbench::device_copy
