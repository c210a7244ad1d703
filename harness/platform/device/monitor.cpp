#include "harness/platform/device/monitor.h"

#include <fmt/format.h>

#include "harness/base/text.h"
#include "harness/os/files.h"
#include "harness/os/system_files.h"
#include "harness/platform/device/cloud_wiring.h"
#include "harness/platform/device/pci_gpus.h"

namespace ikbench::platform {
namespace {

constexpr const char* kNvidiaVendor = "0x10de";

Missing unsupported(const std::string& what) {
  return {"this device does not report " + what};
}

}  // namespace

Monitor::Monitor(const std::optional<std::string>& pci_address) : address_(pci_address) {
  if (!address_) return;
  if (read_line(pci_folder(*address_) / "vendor").value_or(kNvidiaVendor) == kNvidiaVendor) {
    nvml_.emplace(address_);
  }
}

std::vector<Hop> Monitor::hops() const {
  if (!address_) return {};
  const Virtualisation mode = nvml_ ? nvml_->virtualisation() : Virtualisation::None;
  if (mode == Virtualisation::VirtualGpu)
    return {{.address = *address_, .kind = HopKind::Emulated}};
  std::vector<Hop> hops = hops_above(*address_, mode == Virtualisation::PassThrough);
  if (nvml_) nvml_->correct(hops.front());
  apply_known_wiring(hops.front());
  return hops;
}

bool Monitor::is_virtual_gpu() const {
  return nvml_ && nvml_->virtualisation() == Virtualisation::VirtualGpu;
}

Known<ChipLinks> Monitor::chip_links() const {
  if (nvml_) return nvml_->chip_links();
  return unsupported("its links to the CPU");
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

Sensors Monitor::sensors() const {
  if (nvml_) return nvml_->sensors();
  if (!address_) return {};
  const auto folders = entries_of(pci_folder(*address_) / "hwmon");
  const auto first_of = [&](std::initializer_list<const char*> files,
                            double scale) -> std::optional<double> {
    for (const auto& folder : folders) {
      for (const char* file : files) {
        if (const auto value = read_integer(folder / file))
          return static_cast<double>(*value) * scale;
      }
    }
    return std::nullopt;
  };
  // An MI300 has only the second file of each pair.
  return {first_of({"freq1_input"}, 1), first_of({"power1_average", "power1_input"}, 1e-6),
          first_of({"temp1_input", "temp2_input"}, 1e-3)};
}

Known<std::uint64_t> Monitor::replays() const {
  if (nvml_) return nvml_->replays();
  if (const auto count = optional_number(facts()["replays"]))
    return static_cast<std::uint64_t>(*count);
  return unsupported("PCIe replays");
}

Known<std::uint64_t> Monitor::ecc_errors() const {
  if (nvml_) return nvml_->ecc_errors();
  const GpuFacts now = facts();
  const auto corrected = optional_number(now["ecc_corrected"]);
  const auto uncorrected = optional_number(now["ecc_uncorrected"]);
  if (corrected && uncorrected) return static_cast<std::uint64_t>(*corrected + *uncorrected);
  return unsupported("ECC errors");
}

Known<FabricCounters> Monitor::fabric_counters() const {
  if (nvml_) return nvml_->nvlink_counters();
  const GpuFacts now = facts();
  if (now["fabric_failures"].is_null()) return unsupported("errors between GPUs");
  return FabricCounters{static_cast<std::uint64_t>(as_integer(now["fabric_failures"])),
                        static_cast<std::uint64_t>(as_integer(now["fabric_corrected"]))};
}

std::vector<std::string> ailments_in(const GpuFacts& facts) {
  std::vector<std::string> ailments;
  if (const auto errors = optional_number(facts["ecc_uncorrected"]); errors > 0) {
    ailments.push_back(
        fmt::format("it has had {} since the driver loaded",
                    count_of(static_cast<std::size_t>(*errors), "uncorrected ECC error")));
  }
  if (facts["remap_failed"] == true)
    ailments.emplace_back("it has no spare left for a faulty part of its memory");
  if (facts["remap_pending"] == true)
    ailments.emplace_back("a faulty part of its memory will be replaced only when it is reset");
  if (const auto failures = optional_number(facts["fabric_failures"]); failures > 0) {
    ailments.push_back(fmt::format("its links to other GPUs have had {} since the driver loaded",
                                   count_of(static_cast<std::size_t>(*failures), "failure")));
  }
  if (const Json& causes = facts["throttled"]; causes.is_array() && !as_list(causes).empty())
    ailments.push_back("it is throttled: " + join(as_texts(causes), ", "));
  return ailments;
}

bool has_usual_nvlinks(const GpuFacts& facts) {
  const double up = optional_number(facts["nvlinks_up"]).value_or(0);
  const double down = optional_number(facts["nvlinks_down"]).value_or(0);
  return up == 0 || down == 0 || (up == 12 && down == 6);
}

std::vector<std::string> warnings_in(const GpuFacts& facts) {
  std::vector<std::string> warnings = ailments_in(facts);
  if (facts["ecc_enabled"] == false)
    warnings.emplace_back("its ECC is off, so errors in its memory are neither mended nor counted");
  if (!has_usual_nvlinks(facts)) {
    const std::int64_t down = as_integer(facts["nvlinks_down"]);
    warnings.push_back(fmt::format("{} of its {} NVLinks {} down", down,
                                   down + as_integer(facts["nvlinks_up"]),
                                   down == 1 ? "is" : "are"));
  }
  return warnings;
}

}  // namespace ikbench::platform
