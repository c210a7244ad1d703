#pragma once

// What NVIDIA's management library knows of a GPU. Nothing here throws for want of the library or
// of a feature: copies can be measured without it.

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "harness/core/result.h"
#include "harness/platform/device/pcie_link.h"

namespace ikbench::platform {

/// A value, or why there is none.
template <typename T>
using Known = std::variant<Missing, T>;

/// "580.65.06".
std::optional<std::string> nvidia_driver_version();

class NvmlDevice {
 public:
  /// By address, since NVML neither orders nor hides devices as CUDA does.
  explicit NvmlDevice(const std::optional<std::string>& pci_address);

  /// The card's own link. An idle card slows it down, so ask while copies are in flight.
  std::optional<PcieLink> current_link() const;
  /// The most that the card and its slot both support.
  std::optional<PcieLink> supported_link() const;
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
