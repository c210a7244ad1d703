#include "harness/platform/device/monitor.h"

#include <fmt/format.h>

#include "harness/core/text.h"
#include "harness/platform/device/pci_gpus.h"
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
  if (nvml_) nvml_->correct(hops.front());
  return hops;
}

GpuFacts Monitor::facts() const {
  if (!address_) return {};
  GpuFacts facts = sysfs_facts_of(*address_);
  if (nvml_) facts.add(nvml_->facts());
  return facts;
}

Known<std::vector<std::string>> Monitor::slowdowns() const {
  if (nvml_) return nvml_->slowdowns();
  return unsupported("throttling");
}

Known<std::uint64_t> Monitor::replays() const {
  if (nvml_) return nvml_->replays();
  if (const auto count = facts()["replays"].number_or_none())
    return static_cast<std::uint64_t>(*count);
  return unsupported("PCIe replays");
}

Known<std::uint64_t> Monitor::ecc_errors() const {
  if (nvml_) return nvml_->ecc_errors();
  const GpuFacts now = facts();
  const auto corrected = now["ecc_corrected"].number_or_none();
  const auto uncorrected = now["ecc_uncorrected"].number_or_none();
  if (corrected && uncorrected) return static_cast<std::uint64_t>(*corrected + *uncorrected);
  return unsupported("ECC errors");
}

std::vector<std::string> ailments_in(const GpuFacts& facts) {
  std::vector<std::string> ailments;
  if (const auto errors = facts["ecc_uncorrected"].number_or_none(); errors > 0) {
    ailments.push_back(
        fmt::format("it has had {} since the driver loaded",
                    count_of(static_cast<std::size_t>(*errors), "uncorrected ECC error")));
  }
  if (facts["remap_failed"] == Value(true))
    ailments.emplace_back("a faulty row of its memory could not be replaced");
  if (facts["remap_pending"] == Value(true))
    ailments.emplace_back("a faulty row of its memory will be replaced only when it is reset");
  if (const Value& causes = facts["throttled"]; causes.is_list() && !causes.list().empty())
    ailments.push_back("it is throttled: " + join(causes.texts(), ", "));
  return ailments;
}

}  // namespace ikbench::platform
