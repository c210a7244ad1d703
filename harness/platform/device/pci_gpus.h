#pragma once

// The GPUs that the kernel sees, whether or not a driver can use them. No library is loaded.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/platform/device/gpu_facts.h"

namespace ikbench::platform {

struct PciGpu {
  std::string address;
  /// "NVIDIA", "AMD" or "Intel". A server's management chip is none of those.
  std::string vendor;
  /// "10de:2330".
  std::string id;
  /// The kernel's driver that is bound to it.
  std::optional<std::string> driver;
  /// It is a processor's own graphics, and no card.
  bool is_integrated = false;
  /// It is still listed, but no longer answers.
  bool is_off_the_bus = false;
};

/// By address.
std::vector<PciGpu> pci_gpus();

/// Whether the GPU with this id works in the host's memory, whatever its runtime says.
bool shares_host_memory(std::string_view id);

/// The version of NVIDIA's kernel module, or else of AMD's if that was built apart from the kernel.
std::optional<std::string> gpu_module_version();

/// What its folder in sysfs tells. Unlike the above, reading this can reach the device.
GpuFacts sysfs_facts_of(const std::string& address);

}  // namespace ikbench::platform
