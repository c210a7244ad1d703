#pragma once

// What NVIDIA's management library knows of a GPU. Nothing here throws for want of the library or
// of a feature: copies can be measured without it.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/platform/device/device.h"
#include "harness/platform/device/gpu_facts.h"
#include "harness/platform/device/pci_tree.h"

namespace ikbench::platform {

/// "580.65.06".
std::optional<std::string> nvidia_driver_version();
/// The newest CUDA that the driver runs: "13.0".
std::optional<std::string> nvidia_cuda_version();
/// Of each GPU that the driver counts and lets us use, or why it cannot be reached.
Known<std::vector<Known<std::string>>> nvidia_addresses();

/// Why, for each GPU that the driver has lost or wants reset. Missing if there is no NVML to ask.
Known<std::vector<std::string>> nvidia_losses();
/// Whether the GPUs encrypt what they exchange with the host.
bool is_confidential_computing();

enum class Virtualisation { None, PassThrough, VirtualGpu };

struct NvlinkStates {
  unsigned up = 0;
  unsigned all = 0;
};

/// Running totals over all of a GPU's links to other GPUs.
struct FabricCounters {
  /// Replays and recoveries; on AMD, uncorrected errors.
  std::uint64_t errors = 0;
  /// Errors that the link put right at once. Blackwell has no such count.
  std::optional<std::uint64_t> crc_errors;
};

/// NVLink-C2C, which joins a GPU to a Grace CPU.
struct ChipLinks {
  NvlinkStates states;
  /// Bytes a second each way, of those that are up.
  double rate = 0;
};

/// What a GPU's sensors say now, in hertz, watts and degrees Celsius.
struct Sensors {
  std::optional<double> clock;
  std::optional<double> power;
  std::optional<double> temperature;
};

class NvmlDevice {
 public:
  /// By address, since NVML neither orders nor hides devices as CUDA does.
  explicit NvmlDevice(const std::optional<std::string>& pci_address);

  /// Empty if the library does not know the device.
  GpuFacts facts() const;
  /// The library knows it, and lets this process ask about it.
  bool is_reachable() const { return absence_.empty(); }
  /// A cgroup or a permission keeps it from this process.
  bool is_forbidden() const { return is_forbidden_; }
  /// Why it is lost or needs a reset, if any call so far has said so.
  std::optional<std::string> loss() const;
  bool is_divided_by_mig() const;
  /// It has ECC, and that is switched off.
  bool is_ecc_off() const;
  Virtualisation virtualisation() const;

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

  /// Millijoules since the driver loaded. GPUs before Volta do not count them.
  Known<std::uint64_t> energy() const;

  Sensors sensors() const;
  /// An event set that gets its Xids from now on. Null if the driver will not send them.
  Handle listen_for_xids() const;

  /// Both are zero for a GPU without NVLink.
  Known<NvlinkStates> nvlinks() const;
  Known<FabricCounters> nvlink_counters() const;
  /// Recoveries that failed, since the driver loaded. Only Blackwell and later count them.
  Known<std::uint64_t> nvlink_failures() const;
  Known<ChipLinks> chip_links() const;

 private:
  /// Calls `function(device, arguments..., &value)`.
  template <typename T, typename Function, typename... Arguments>
  Known<std::uint64_t> ask(Function function, Arguments... arguments) const;

  Known<std::uint64_t> field(unsigned id, unsigned scope = 0) const;
  /// Zero where the GPU has no NVLink.
  Known<std::uint64_t> count_nvlinks() const;
  /// Of a field that each link has.
  Known<std::uint64_t> sum_over_nvlinks(unsigned id) const;

  void* id_ = nullptr;
  bool is_forbidden_ = false;
  std::string absence_;
};

}  // namespace ikbench::platform
