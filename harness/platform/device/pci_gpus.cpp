#include "harness/platform/device/pci_gpus.h"

#include <algorithm>
#include <map>

#include "harness/base/text.h"
#include "harness/os/files.h"
#include "harness/os/system_files.h"
#include "harness/platform/device/pci_tree.h"

namespace ikbench::platform {
namespace {

namespace fs = std::filesystem;

bool is_integrated(const PciGpu& gpu, const fs::path& folder) {
  if (gpu.vendor == "Intel") return gpu.address == "0000:00:02.0";
  // amdgpu gives the north bridge's voltage only for an APU. The size of its memory is no test.
  std::error_code absent;
  return std::ranges::any_of(fs::directory_iterator(folder / "hwmon", absent),
                             [](const fs::directory_entry& sensors) {
                               return read_line(sensors.path() / "in1_label") == "vddnb";
                             });
}

std::optional<PciGpu> gpu_in(const fs::path& folder) {
  static const std::map<std::string, std::string> vendors{
      {"0x10de", "NVIDIA"}, {"0x1002", "AMD"}, {"0x8086", "Intel"}};
  const std::string kind = read_line(folder / "class").value_or("");
  // AMD's Instinct cards are processing accelerators, and not display controllers.
  const bool is_accelerator = kind.starts_with("0x12");
  if (!is_accelerator && !kind.starts_with("0x03")) return std::nullopt;
  const auto vendor = vendors.find(read_line(folder / "vendor").value_or(""));
  if (vendor == vendors.end() || (is_accelerator && vendor->second != "AMD")) return std::nullopt;
  std::error_code absent;
  const auto address = canonical_pci_address(fs::canonical(folder, absent).filename().string());
  if (!address) return std::nullopt;
  PciGpu gpu{*address, vendor->second, pci_id_in(folder)};
  gpu.is_integrated = is_integrated(gpu, folder);
  // A device that does not answer reads as all ones, and the field has six bits. One that its
  // driver has powered down, as in a laptop, does not answer either.
  gpu.is_off_the_bus = read_integer(folder / "current_link_width") == 63 &&
                       read_line(folder / "power/runtime_status") != "suspended";
  if (const fs::path driver = fs::read_symlink(folder / "driver", absent); !absent)
    gpu.driver = driver.filename();
  return gpu;
}

/// amdgpu lists each retired page as "address : size : R", with P while it is pending and F if it
/// cannot be retired.
void add_retired_pages(const fs::path& file, GpuFacts& facts) {
  const std::optional<std::string> text = read_line(file);
  if (!text) return;
  const std::vector<std::string> lines = split(*text, '\n');
  const auto count = [&](const char* state) {
    return std::ranges::count_if(lines, [&](const auto& line) { return line.ends_with(state); });
  };
  facts.set("remapped_rows", Json(count(": R")));
  facts.set("remap_pending", Json(count(": P") > 0));
  facts.set("remap_failed", Json(count(": F") > 0));
}

struct ErrorCounts {
  std::int64_t corrected;
  std::int64_t uncorrected;
};

/// Of one block of the chip, such as "umc". An MI300 may have only the second file. While the
/// driver cannot count, the file holds a sentence instead.
std::optional<ErrorCounts> read_errors(const fs::path& folder, const std::string& block) {
  for (const std::string& name : {block + "_err_count", "aca_" + block}) {
    const std::string text = read_line(folder / "ras" / name).value_or("");
    const auto corrected = integer_field_of(text, "ce");
    const auto uncorrected = integer_field_of(text, "ue");
    // Deferred errors cannot be corrected either, and `ue` leaves them out.
    if (corrected && uncorrected)
      return ErrorCounts{*corrected, *uncorrected + integer_field_of(text, "de").value_or(0)};
  }
  return std::nullopt;
}

void add_amd_facts(const fs::path& folder, GpuFacts& facts) {
  if (const auto name = read_line(folder / "product_name"); name && !name->empty())
    facts.set("name", Json(shorten(repair_utf8(*name), 100)));
  if (const auto total = read_integer(folder / "mem_info_vram_total")) {
    facts.set("memory", Json(total));
    if (const auto used = read_integer(folder / "mem_info_vram_used"))
      facts.set("memory_free", Json(*total - *used));
  }
  if (const auto busy = read_integer(folder / "gpu_busy_percent"))
    facts.set("utilisation", Json(static_cast<double>(*busy) / 100));
  if (const auto replays = read_integer(folder / "pcie_replay_count"))
    facts.set("replays", Json(replays));
  if (const auto errors = read_errors(folder, "umc")) {
    facts.set("ecc_enabled", Json(true));
    facts.set("ecc_corrected", Json(errors->corrected));
    facts.set("ecc_uncorrected", Json(errors->uncorrected));
  }
  if (const auto errors = read_errors(folder, "xgmi_wafl")) {
    facts.set("fabric_corrected", Json(errors->corrected));
    facts.set("fabric_failures", Json(errors->uncorrected));
  }
  if (const auto mode = read_line(folder / "current_compute_partition"))
    facts.set("partition", Json(shorten(repair_utf8(*mode), 10)));
  add_retired_pages(folder / "ras/gpu_vram_bad_pages", facts);
}

}  // namespace

std::vector<PciGpu> pci_gpus() {
  std::map<std::string, PciGpu> found;
  for (const auto& [list, inner] :
       {std::pair("/sys/bus/pci/devices", ""), {"/sys/class/drm", "device"}}) {
    for (const fs::path& entry : entries_of(system_path(list))) {
      if (const auto gpu = gpu_in(entry / inner)) found.emplace(gpu->address, *gpu);
    }
  }
  return list_of(found, [](auto& each) { return std::move(each.second); });
}

bool shares_host_memory(std::string_view id) {
  return id == "10de:2e12" || id == "1002:74a0";  // GB10 and MI300A.
}

std::optional<std::string> gpu_module_version() {
  const auto nvidia = read_line(system_path("/sys/module/nvidia/version"));
  return nvidia ? nvidia : read_line(system_path("/sys/module/amdgpu/version"));
}

GpuFacts sysfs_facts_of(const std::string& address) {
  GpuFacts facts;
  facts.set("pci_address", Json(address));
  facts.set("numa_node", Json(numa_node_of(address)));
  add_amd_facts(pci_folder(address), facts);
  return facts;
}

}  // namespace ikbench::platform
