#pragma once

#include <ikbench/result.h>

#include <optional>

#include "harness/platform/device/backend.h"
#include "harness/workloads/device_copy/copier.h"
#include "harness/workloads/device_copy/settings.h"

namespace ikbench::device_copy {

/// Adds `link_limit`, `healthy_share`, `link_gen` and `link_width`, the ceiling on `bandwidth`, and
/// a finding if the link is not the one expected. `bandwidth` is the median that was measured.
/// Gives the device's own PCIe link as it ran, if the copies crossed it.
std::optional<platform::PcieLink> report_link(const platform::Backend& backend, Copier& copier,
                                              const Settings& settings, double bandwidth,
                                              Result& result);

}  // namespace ikbench::device_copy
