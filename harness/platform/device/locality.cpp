#include "harness/platform/device/locality.h"

#include <fmt/format.h>

#include "harness/platform/device/pci_tree.h"
#include "harness/platform/host.h"
#include "harness/platform/topology.h"

namespace ikbench::platform {

Locality locality_of(const DeviceFacts& device) {
  const Topology& machine = topology();
  // It shows one node or none, and keeps a thread's affinity to itself.
  if (is_gvisor()) return {.cpus = machine.cpus, .doubt = "gVisor hides the NUMA nodes"};
  const auto id = device.pci_address ? numa_node_of(*device.pci_address) : std::nullopt;
  const NumaNode* node = id ? machine.node(*id) : nullptr;
  if (node == nullptr) {
    if (machine.nodes.size() == 1) return {.cpus = machine.cpus};
    return {.cpus = machine.cpus, .doubt = "the system does not say which NUMA node it is on"};
  }
  if (node->cpus.empty()) {
    return {.cpus = machine.cpus,
            .doubt = fmt::format("its NUMA node {} has no CPU that this process may use", *id)};
  }
  if (!node->has_memory) {
    return {.cpus = node->cpus, .doubt = fmt::format("its NUMA node {} has no memory", *id)};
  }
  return {.cpus = node->cpus, .node = id};
}

}  // namespace ikbench::platform
