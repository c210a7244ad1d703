#include "harness/platform/device/monitor.h"

#include "harness/platform/system_files.h"

namespace ikbench::platform {
namespace {

constexpr const char* kNvidiaVendor = "0x10de";

Missing unsupported(const std::string& what) {
  return {"this device does not report " + what};
}

}  // namespace

Monitor::Monitor(const DeviceFacts& facts) : address_(facts.pci_address) {
  if (!address_) return;
  if (read_line(pci_folder(*address_) / "vendor").value_or(kNvidiaVendor) == kNvidiaVendor) {
    nvml_.emplace(address_);
  }
}

std::vector<Hop> Monitor::hops() const {
  if (!address_) return {};
  std::vector<Hop> hops = hops_above(*address_);
  if (nvml_) {
    // NVML asks the card, so it sees the real slot even where a hypervisor hides it from sysfs.
    Hop& own = hops.front();
    own.supported = agreed_by(own.supported, nvml_->supported_link());
    if (const auto current = nvml_->current_link()) own.current = current;
  }
  return hops;
}

Known<std::vector<std::string>> Monitor::slowdowns() const {
  if (nvml_) return nvml_->slowdowns();
  return unsupported("throttling");
}

// Without NVML, the counters come from the files that amdgpu adds to a device's folder.

Known<std::uint64_t> Monitor::replays() const {
  if (nvml_) return nvml_->replays();
  if (address_) {
    if (const auto count = read_integer(pci_folder(*address_) / "pcie_replay_count")) {
      return static_cast<std::uint64_t>(*count);
    }
  }
  return unsupported("PCIe replays");
}

Known<std::uint64_t> Monitor::ecc_errors() const {
  if (nvml_) return nvml_->ecc_errors();
  if (address_) {
    const std::string counts = read_line(pci_folder(*address_) / "ras/umc_err_count").value_or("");
    const auto corrected = integer_field_of(counts, "ce");
    const auto uncorrected = integer_field_of(counts, "ue");
    if (corrected && uncorrected) return static_cast<std::uint64_t>(*corrected + *uncorrected);
  }
  return unsupported("ECC errors");
}

}  // namespace ikbench::platform
