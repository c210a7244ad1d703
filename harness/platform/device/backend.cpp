#include "harness/platform/device/backend.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "harness/base/text.h"
#include "harness/os/files.h"
#include "harness/platform/device/pci_gpus.h"
#include "harness/platform/device/pci_tree.h"

namespace ikbench::platform {
namespace {

struct Loader {
  const char* key;
  const char* title;
  Backend (*load)();
};

constexpr Loader kLoaders[] = {
    {"cuda", "CUDA", load_cuda},
    {"hip", "HIP", load_hip},
    {"opencl", "OpenCL", load_opencl},
    {"level_zero", "Level Zero", load_level_zero},
};

/// AMD numbers a card's partitions in the PCI function, and sysfs lists only function 0.
std::string card_address_of(std::string address) {
  std::string first = address.substr(0, address.rfind('.')) + ".0";
  const bool is_partition = !is_there(pci_folder(address)) && is_there(pci_folder(first));
  return is_partition ? std::move(first) : std::move(address);
}

void add_kernel_facts(Backend& backend) {
  const std::vector<PciGpu> gpus = pci_gpus();
  const bool has_card =
      std::ranges::any_of(gpus, [&](const PciGpu& gpu) { return !gpu.is_integrated; });
  bool shows_card = false;
  for (const auto& device : backend.devices) {
    DeviceFacts& facts = device->facts();
    if (facts.pci_address) facts.pci_address = card_address_of(*facts.pci_address);
    if (const PciGpu* gpu = find_in(gpus, facts.pci_address.value_or(""), &PciGpu::address)) {
      facts.pci_id = gpu->id;
      if (gpu->is_integrated || shares_host_memory(gpu->id))
        facts.attachment = Attachment::Integrated;
      facts.is_spare_graphics = gpu->is_integrated && has_card;
    }
    shows_card = shows_card || !facts.uses_host_memory();
  }
  for (const auto& device : backend.devices) {
    DeviceFacts& facts = device->facts();
    if (shows_card && facts.attachment == Attachment::Integrated) facts.is_spare_graphics = true;
  }
}

}  // namespace

Device& Backend::device(std::int64_t index) const {
  if (index < 0 || std::cmp_greater_equal(index, devices.size())) {
    throw Skip(fmt::format("there is no device {}: {} shows {}, numbered from 0", index, title,
                           count_of(devices.size(), "device")));
  }
  return *devices[static_cast<std::size_t>(index)];
}

std::vector<Device*> Backend::working_devices() const {
  auto all = list_of(devices, [](const auto& each) { return each.get(); });
  const auto is_spare = [](const Device* each) { return each->facts().is_spare_graphics; };
  if (!std::ranges::all_of(all, is_spare)) std::erase_if(all, is_spare);
  return all;
}

std::vector<Device*> Backend::cards() const {
  std::vector<Device*> firsts;
  for (Device* each : working_devices()) {
    const auto shares_card = [&](const Device* first) {
      return first->facts().is_on_card_of(each->facts());
    };
    if (std::ranges::none_of(firsts, shares_card)) firsts.push_back(each);
  }
  return firsts;
}

Backend load_backend(std::string_view key) {
  const Loader* loader = std::ranges::find(kLoaders, key, &Loader::key);
  if (loader == std::end(kLoaders)) throw std::logic_error("there is no such back end");
  try {
    Backend backend = loader->load();
    backend.key = loader->key;
    backend.title = loader->title;
    add_kernel_facts(backend);
    return backend;
  } catch (const OutOfMemory& shortage) {
    // As a Skip, it would make a driver that cannot start pass for a machine without a GPU.
    throw std::runtime_error(shortage.what());
  }
}

std::vector<std::string> backend_names() {
  std::vector<std::string> names{kAutomaticBackend};
  for (const Loader& loader : kLoaders) names.emplace_back(loader.key);
  return names;
}

const Backend* Backends::load(const std::string& key) {
  if (!loaded_.contains(key) && !absent_.contains(key)) {
    try {
      loaded_.emplace(key, load_backend(key));
    } catch (const Skip& absence) {
      absent_.emplace(key, absence.what());
    }
  }
  return loaded_.contains(key) ? &loaded_.at(key) : nullptr;
}

BackendChoice Backends::choose(std::string_view name) {
  const bool automatic = name == kAutomaticBackend;
  std::vector<std::string> passed_over;
  const Backend* on_cpu = nullptr;
  for (const Loader& loader : kLoaders) {
    if (!automatic && name != loader.key) continue;
    const Backend* backend = load(loader.key);
    if (backend == nullptr) {
      passed_over.push_back(fmt::format("{}: {}", loader.title, absent_.at(loader.key)));
    } else if (backend->device(0).facts().attachment == Attachment::Cpu) {
      on_cpu = backend;
    } else {
      return {*backend, automatic, passed_over};
    }
  }
  if (on_cpu != nullptr) return {*on_cpu, automatic, passed_over};
  throw Skip(fmt::format("no device ({})", join(passed_over, "; ")));
}

}  // namespace ikbench::platform
