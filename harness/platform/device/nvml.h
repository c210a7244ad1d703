#pragma once

// What NVIDIA's management library knows of a GPU. Nothing here throws for want of the library or
// of a feature: copies can be measured without it.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/platform/device/gpu_facts.h"
#include "harness/platform/device/pci_tree.h"

namespace ikbench::platform {

/// "580.65.06".
std::optional<std::string> nvidia_driver_version();
/// The newest CUDA that the driver runs: "13.0".
std::optional<std::string> nvidia_cuda_version();
/// Of each GPU that the driver counts and lets us use, or why it cannot be reached.
Known<std::vector<Known<std::string>>> nvidia_addresses();

class NvmlDevice {
 public:
  /// By address, since NVML neither orders nor hides devices as CUDA does.
  explicit NvmlDevice(const std::optional<std::string>& pci_address);

  /// Empty if the library does not know the device.
  GpuFacts facts() const;

  /// Takes the card's own link as sysfs gave it. NVML asks the card, so it sees the real slot even
  /// where a hypervisor hides it.
  void correct(Hop& own) const;
  /// What lies between the two: "NVLink", "a PCIe switch".
  std::optional<std::string> route_to(const NvmlDevice& other) const;
  std::optional<bool> has_nvlink_to(const NvmlDevice& other) const;

  /// What is forcing the clocks down now. Idling and power caps are normal, and are left out.
  Known<std::vector<std::string>> slowdowns() const;
  Known<std::uint64_t> replays() const;
  /// Corrected and uncorrected together, since the driver loaded.
  Known<std::uint64_t> ecc_errors() const;

 private:
  /// Calls `function(device, arguments..., &value)`.
  template <typename T, typename Function, typename... Arguments>
  Known<std::uint64_t> ask(Function function, Arguments... arguments) const;

  void* id_ = nullptr;
  std::string absence_;
};

}  // namespace ikbench::platform
