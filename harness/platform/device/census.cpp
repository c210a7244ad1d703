#include "harness/platform/device/census.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <set>

#include "harness/base/regex.h"
#include "harness/base/text.h"
#include "harness/os/files.h"
#include "harness/os/system_files.h"
#include "harness/platform/device/nvml.h"
#include "harness/platform/device/pci_tree.h"

namespace ikbench::platform {
namespace {

namespace fs = std::filesystem;

constexpr const char* kNotGiven = "this container or job was not given it";

/// A container lacks the node, and a job's cgroup refuses it. A node that is refused for its owner
/// and mode is a mistake, and no excuse.
bool is_node_withheld(const std::string& node) {
  return ::access(system_path(node).c_str(), R_OK | W_OK) != 0 &&
         (errno == ENOENT || errno == EPERM);
}

bool is_nvidia_node_withheld(const std::string& address, std::size_t shown) {
  const fs::path list = system_path("/proc/driver/nvidia/gpus");
  if (const auto about = read_line(list / address / "information")) {
    const auto minor = integer_field_of(*about, "Device Minor");
    return minor && is_node_withheld(fmt::format("/dev/nvidia{}", *minor));
  }
  // A GPU that fails keeps its node, so with no node to spare this one never had any here.
  const auto nodes =
      std::ranges::count_if(entries_of(system_path("/dev")), [](const fs::path& node) {
        static const Regex numbered(R"(^nvidia\d)");
        return numbered.is_in(node.filename().native());
      });
  return nodes > 0 && std::cmp_less_equal(nodes, shown);
}

bool is_render_node_withheld(const std::string& address) {
  return std::ranges::any_of(entries_of(pci_folder(address) / "drm"), [](const fs::path& node) {
    const std::string name = node.filename();
    return name.starts_with("renderD") && is_node_withheld("/dev/dri/" + name);
  });
}

/// What a back end shows of the GPUs on the bus.
struct Shown {
  std::set<std::string> addresses;
  /// Of the cards. With none, a card of any vendor is expected.
  std::set<std::string> vendors;
  std::size_t cards = 0;
  /// Of those, the ones whose runtime gives no address.
  std::size_t unplaced = 0;
  std::size_t devices = 0;
  bool has_mig = false;
};

Shown shown_by(const Backend* backend, const std::vector<PciGpu>& gpus) {
  Shown shown;
  if (backend == nullptr) return shown;
  shown.devices = backend->devices.size();
  for (const auto& device : backend->devices) {
    if (device->facts().pci_address) shown.addresses.insert(*device->facts().pci_address);
  }
  for (const Device* card : backend->cards()) {
    const DeviceFacts& facts = card->facts();
    if (facts.is_spare_graphics) continue;
    ++shown.cards;
    const auto gpu = std::ranges::find(gpus, facts.pci_address.value_or(""), &PciGpu::address);
    if (gpu != gpus.end()) shown.vendors.insert(gpu->vendor);
    if (!facts.pci_address) ++shown.unplaced;
    if (backend->key == "cuda") shown.vendors.insert("NVIDIA");
    if (backend->key == "hip") shown.vendors.insert("AMD");
    if (backend->key == "cuda" && NvmlDevice(facts.pci_address).is_divided_by_mig())
      shown.has_mig = true;
  }
  return shown;
}

std::optional<std::string> excuse_for(const PciGpu& gpu, const Shown& shown) {
  if (gpu.is_integrated) return "it is the processor's own graphics";
  if (!shown.vendors.empty() && !shown.vendors.contains(gpu.vendor))
    return fmt::format("it is {}'s, and the back end drives another vendor's", gpu.vendor);
  if (auto reason = why_withheld(gpu, shown.cards)) return reason;
  if (!gpu.driver || gpu.is_off_the_bus) return std::nullopt;
  const auto variable = hiding_variable(gpu.vendor, shown.devices);
  return variable ? std::optional(*variable + " is set") : std::nullopt;
}

}  // namespace

std::optional<std::string> hiding_variable(const std::string& vendor, std::size_t shown) {
  for (const auto& [name, vendors] : {std::pair("CUDA_VISIBLE_DEVICES", "NVIDIA AMD"),
                                      {"HIP_VISIBLE_DEVICES", "AMD"},
                                      {"ROCR_VISIBLE_DEVICES", "AMD"},
                                      {"ZE_AFFINITY_MASK", "Intel"}}) {
    const char* value = std::getenv(name);
    if (value == nullptr || std::string_view(vendors).find(vendor) == std::string::npos) continue;
    // The list ends at the first entry that is no device, such as -1.
    const std::vector<std::string> entries = split(value, ',');
    static const Regex device(R"(^\s*(\d|GPU-|MIG-))");
    const auto end =
        std::ranges::find_if_not(entries, [](auto& each) { return device.is_in(each); });
    if (std::cmp_less_equal(end - entries.begin(), shown)) return name;
  }
  return std::nullopt;
}

std::optional<std::string> why_withheld(const PciGpu& gpu, std::size_t shown) {
  if (gpu.driver == "vfio-pci") return "it is kept for a virtual machine (vfio-pci)";
  if (gpu.vendor == "NVIDIA" && NvmlDevice(gpu.address).is_forbidden()) return kNotGiven;
  if (!gpu.driver || gpu.is_off_the_bus) return std::nullopt;
  // With no GPU at all, absent nodes more likely mean a driver that did not start.
  if (shown == 0) return std::nullopt;
  const bool is_withheld = gpu.vendor == "NVIDIA" ? is_nvidia_node_withheld(gpu.address, shown)
                                                  : is_render_node_withheld(gpu.address);
  return is_withheld ? std::optional(kNotGiven) : std::nullopt;
}

Census take_census(const Backend* backend) {
  const std::vector<PciGpu> gpus = pci_gpus();
  Shown shown = shown_by(backend, gpus);
  Census census{.present = shown.cards};
  for (const PciGpu& gpu : gpus) {
    if (shown.addresses.contains(gpu.address)) continue;
    // Once it shows a MIG instance, CUDA shows no whole GPU, and may show no other instance.
    if (shown.has_mig && NvmlDevice(gpu.address).is_reachable()) {
      ++census.present;
      census.behind_mig.push_back(gpu.address);
    } else if (const auto excuse = excuse_for(gpu, shown)) {
      census.excused.push_back(
          fmt::format("the GPU at {} is not expected: {}", gpu.address, *excuse));
    } else if (shown.unplaced > 0) {
      --shown.unplaced;
    } else {
      census.missing.push_back(gpu.address);
    }
  }
  return census;
}

Known<std::vector<std::string>> lost_gpus() {
  const std::vector<PciGpu> gpus = pci_gpus();
  Known<std::vector<std::string>> nvidia = nvidia_losses();
  if (!if_known(nvidia) && gpus.empty()) return nvidia;
  std::vector<std::string> losses = if_known(nvidia).value_or(std::vector<std::string>());
  const bool has_nvml_told = !losses.empty();
  for (const PciGpu& gpu : gpus) {
    if (!gpu.is_off_the_bus || gpu.driver == "vfio-pci") continue;
    if (gpu.vendor == "NVIDIA" && (has_nvml_told || NvmlDevice(gpu.address).is_forbidden()))
      continue;
    losses.push_back(fmt::format("the GPU at {} has fallen off the bus", gpu.address));
  }
  return losses;
}

}  // namespace ikbench::platform
