#pragma once

#include <vector>

#include "harness/platform/device/pci_tree.h"
#include "harness/workloads/device_copy/copier.h"

namespace ikbench::device_copy {

/// The PCIe links that the copies cross. It reads them while `copier` runs untimed copies.
std::vector<platform::Hop> read_route_under_load(Copier& copier);

}  // namespace ikbench::device_copy
