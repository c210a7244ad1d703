#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/platform/device/device.h"
#include "harness/platform/device/nvml.h"
#include "harness/platform/device/pci_tree.h"

namespace ikbench::platform {

/// A device's link and health, from NVML and sysfs, whichever back end drives it.
class Monitor {
 public:
  explicit Monitor(const std::optional<std::string>& pci_address);
  explicit Monitor(const DeviceFacts& facts) : Monitor(facts.pci_address) {}

  /// From the device up to the CPU; empty if its address is unknown. An idle card slows its link
  /// down, so ask while copies are in flight.
  std::vector<Hop> hops() const;

  GpuFacts facts() const;

  /// What is forcing the clocks down now.
  Known<std::vector<std::string>> slowdowns() const;
  Sensors sensors() const;
  /// Running totals.
  Known<std::uint64_t> replays() const;
  Known<std::uint64_t> ecc_errors() const;
  /// Of NVLink or Infinity Fabric.
  Known<FabricCounters> fabric_counters() const;

  Known<ChipLinks> chip_links() const;
  bool is_divided_by_mig() const { return nvml_ && nvml_->is_divided_by_mig(); }
  bool is_ecc_off() const { return nvml_ && nvml_->is_ecc_off(); }
  bool is_virtual_gpu() const;

 private:
  std::optional<std::string> address_;
  /// Absent where the device is known not to be NVIDIA's.
  std::optional<NvmlDevice> nvml_;
};

/// What is wrong with a device's health, in words.
std::vector<std::string> ailments_in(const GpuFacts& facts);
/// Those, and what may be meant so: ECC that is off, or NVLinks that are down.
std::vector<std::string> warnings_in(const GpuFacts& facts);

/// Whether its NVLinks are as on a healthy card: all up, none up for want of a bridge, or the 12 of
/// 18 that an H100 PCIe's bridges use.
bool has_usual_nvlinks(const GpuFacts& facts);

}  // namespace ikbench::platform
