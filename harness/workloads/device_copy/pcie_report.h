#pragma once

#include <ikbench/result.h>

#include <vector>

#include "harness/platform/device/backend.h"
#include "harness/platform/device/pci_tree.h"
#include "harness/workloads/device_copy/copier.h"
#include "harness/workloads/device_copy/settings.h"

namespace ikbench::device_copy {

/// Copies that crossed PCIe, as they were measured.
struct PcieCopies {
  const platform::Backend& backend;
  const Copier& copier;
  const Settings& settings;
  std::vector<platform::Hop> hops;
  double bandwidth = 0;
};

/// Decides which link to expect of them, and says where that came from and what is in doubt.
void report_pcie(const PcieCopies& copies, Result& result);

/// `share`, if the copies are of the kind that it holds for.
Reading healthy_share_for(const Settings& settings, double share);

}  // namespace ikbench::device_copy
