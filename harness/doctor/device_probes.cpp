#include <unistd.h>

#include <algorithm>

#include "harness/doctor/probes.h"
#include "harness/os/files.h"
#include "harness/os/system_files.h"
#include "harness/platform/device/backend.h"
#include "harness/platform/device/census.h"
#include "harness/platform/device/cloud_wiring.h"
#include "harness/platform/device/monitor.h"
#include "harness/platform/device/nvml.h"
#include "harness/platform/device/pci_gpus.h"
#include "harness/platform/device/pci_tree.h"
#include "harness/platform/device/shared_library.h"

namespace ikbench::doctor {
namespace {

using platform::GpuFacts;
using platform::Hop;
using platform::PcieLink;

Json label_of(const std::optional<PcieLink>& link) {
  return link ? Json(link->label()) : Json();
}

void add_links(const std::vector<Hop>& hops, GpuFacts& facts) {
  const Hop* weakest = narrowest(hops, &Hop::supported);
  const Hop* slowest = narrowest(hops, &Hop::current);
  facts.set("link", weakest != nullptr ? label_of(weakest->supported) : Json());
  facts.set("link_now", slowest != nullptr ? label_of(slowest->current) : Json());
  const auto own = std::ranges::find_if(
      hops, [](const Hop& hop) { return hop.kind != platform::HopKind::Internal; });
  facts.set("link_of_card", own != hops.end() ? label_of(own->lower_end_supports) : Json());
  if (std::ranges::count(hops, platform::HopKind::Tunnel, &Hop::kind) > 0) {
    facts.set("link_kind", Json(name_of(platform::HopKind::Tunnel)));
  } else if (weakest != nullptr) {
    facts.set("link_kind", Json(weakest->wiring ? "known wiring" : name_of(weakest->kind)));
  }
}

bool loads(const char* library) {
  try {
    return !platform::SharedLibrary({library}).path().empty();
  } catch (const Skip&) {
    return false;
  }
}

Json device_nodes() {
  Json::array_t nodes;
  for (const char* name : {"/dev/nvidia0", "/dev/kfd", "/dev/dri", "/dev/dxg"}) {
    const std::filesystem::path path = system_path(name);
    if (!is_there(path)) continue;
    const int wanted = is_folder(path) ? R_OK : R_OK | W_OK;
    nodes.emplace_back(Json{{"path", name}, {"allowed", ::access(path.c_str(), wanted) == 0}});
  }
  return nodes;
}

}  // namespace

Json probe_bus() {
  Json::array_t gpus;
  for (const platform::PciGpu& gpu : platform::pci_gpus()) {
    GpuFacts facts = platform::sysfs_facts_of(gpu.address);
    facts.set("vendor", Json(gpu.vendor));
    facts.set("pci_id", Json(gpu.id));
    facts.set("kernel_driver", Json(gpu.driver));
    facts.set("integrated", Json(gpu.is_integrated));
    facts.set("off_the_bus", Json(gpu.is_off_the_bus));
    std::vector<Hop> hops = platform::hops_above(gpu.address);
    platform::apply_known_wiring(hops.front());
    add_links(hops, facts);
    if (gpu.vendor == "Intel") facts.set("level_zero", Json(loads("libze_loader.so.1")));
    gpus.push_back(facts.to_json());
  }
  return Json{
      {"gpus", gpus}, {"nodes", device_nodes()}, {"module", platform::gpu_module_version()}};
}

Json probe_nvml() {
  const auto listed = platform::nvidia_addresses();
  if (const auto* missing = std::get_if<Missing>(&listed)) {
    if (missing->reason.ends_with("is not installed")) throw Skip(missing->reason);
    throw std::runtime_error(missing->reason);
  }
  Json::array_t gpus;
  Json::array_t routes;
  std::vector<std::string> addresses;
  for (const platform::Known<std::string>& each : std::get<1>(listed)) {
    if (std::holds_alternative<Missing>(each)) continue;
    const auto& address = std::get<std::string>(each);
    const platform::NvmlDevice device(address);
    GpuFacts facts = device.facts();
    facts.set("pci_address", Json(address));
    add_links(platform::Monitor(address).hops(), facts);
    gpus.push_back(facts.to_json());
    for (const std::string& other : addresses) {
      routes.emplace_back(Json{{"between", Json::array({other, address})},
                               {"route", device.route_to(platform::NvmlDevice(other))}});
    }
    addresses.push_back(address);
  }
  return Json{{"driver", platform::nvidia_driver_version()},
              {"cuda", platform::nvidia_cuda_version()},
              {"gpus", gpus},
              {"lost", platform::if_known(platform::nvidia_losses())},
              {"routes", routes}};
}

Json probe_backend(const std::string& key) {
  const platform::Backend backend = platform::load_backend(key);
  Json::array_t devices;
  for (const auto& device : backend.devices) {
    const platform::DeviceFacts& facts = device->facts();
    devices.emplace_back(
        Json{{"index", facts.index},
             {"name", facts.name},
             {"pci_address", facts.pci_address},
             {"memory", facts.memory_bytes},
             {"shares_memory", facts.attachment == platform::Attachment::Integrated},
             {"is_cpu", facts.attachment == platform::Attachment::Cpu}});
  }
  Json withheld = Json::object();
  for (const platform::PciGpu& gpu : platform::pci_gpus()) {
    if (gpu.vendor != (key == "cuda" ? "NVIDIA" : key == "hip" ? "AMD" : "")) continue;
    withheld[gpu.address] = platform::why_withheld(gpu, backend.cards().size());
  }
  return Json{{"library", backend.library},
              {"version", backend.version},
              {"devices", std::move(devices)},
              {"withheld", std::move(withheld)}};
}

}  // namespace ikbench::doctor
