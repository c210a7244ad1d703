// The parts of nvml.h that describe a machine, where the rest watch a copy.

#include <fmt/format.h>

#include <map>

#include "harness/platform/device/nvml.h"
#include "harness/platform/device/nvml_library.h"

namespace ikbench::platform {
namespace {

using nvml::Api;
using nvml::failure_of;
using nvml::failure_on;

class Questioner {
 public:
  Questioner(const Api& api, nvml::DeviceId id) : api_(api), id_(id) {}

  GpuFacts ask_all() {
    char name[nvml::kNameSize + 1] = {};
    const auto nameless = failure_on(api_, api_.name, id_, name, nvml::kNameSize);
    note("name", nameless, name);
    ask_memory();
    int major = 0;
    int minor = 0;
    const auto failure = failure_on(api_, api_.compute_capability, id_, &major, &minor);
    note("compute_capability", failure, fmt::format("{}.{}", major, minor));
    ask_modes();
    ask_clocks();
    ask<unsigned>(
        "power_limit", [](unsigned milliwatts) { return milliwatts / 1e3; }, api_.power_limit);
    ask<unsigned>("temperature", std::identity(), api_.temperature, nvml::kTemperatureOfGpu);
    ask<nvml::Utilisation>(
        "utilisation", [](nvml::Utilisation use) { return use.gpu / 100.0; }, api_.utilisation);
    ask_processes();
    ask_health();
    if (facts_["remapped_rows"].is_null()) ask_retired_pages();
    return std::move(facts_);
  }

 private:
  void note(const char* name, const std::optional<std::string>& failure, Json value) {
    facts_.set(name, failure ? Known<Json>(Missing{*failure}) : Known<Json>(std::move(value)));
  }

  /// Calls `function(device, arguments..., &answer)`.
  template <typename Answer, typename Convert, typename Function, typename... Arguments>
  void ask(const char* name, const Convert& convert, const Function& function,
           Arguments... arguments) {
    Answer answer{};
    const auto failure = failure_on(api_, function, id_, arguments..., &answer);
    note(name, failure, convert(answer));
  }

  void ask_memory() {
    nvml::Memory memory;
    auto failure = failure_on(api_, api_.memory, id_, &memory);
    note("memory_reserved", failure, memory.reserved);
    if (failure) {
      nvml::OlderMemory older;
      failure = failure_on(api_, api_.older_memory, id_, &older);
      memory = {.total = older.total, .free = older.free};
    }
    note("memory", failure, memory.total);
    note("memory_free", failure, memory.free);
  }

  void ask_modes() {
    ask<int>(
        "p_state",
        [](int state) {
          return state == nvml::kUnknownPState ? Json() : fmt::format("P{}", state);
        },
        api_.p_state);
    ask<int>("persistence", [](int mode) { return mode != 0; }, api_.persistence);
    ask<int>(
        "compute_mode",
        [](int mode) {
          return mode == nvml::kComputeDefault      ? "default"
                 : mode == nvml::kComputeProhibited ? "prohibited"
                                                    : "exclusive";
        },
        api_.compute_mode);
    unsigned now = 0;
    unsigned pending = 0;
    const auto failure = failure_on(api_, api_.mig_mode, id_, &now, &pending);
    note("mig", failure, now != 0);
  }

  void ask_clocks() {
    const auto hertz = [](unsigned megahertz) { return megahertz * 1e6; };
    ask<unsigned>("clock", hertz, api_.clock, nvml::kGraphicsClock, nvml::kClockNow);
    ask<unsigned>("max_clock", hertz, api_.max_clock, nvml::kGraphicsClock);
    ask<unsigned>("memory_clock", hertz, api_.clock, nvml::kMemoryClock, nvml::kClockNow);
    std::optional<std::string> failure;
    bool locked = false;
    for (const int clock : {nvml::kGraphicsClock, nvml::kMemoryClock}) {
      unsigned target = 0;
      unsigned usual = 0;
      if (!failure) failure = failure_on(api_, api_.clock, id_, clock, nvml::kClockTarget, &target);
      if (!failure) failure = failure_on(api_, api_.clock, id_, clock, nvml::kClockDefault, &usual);
      locked = locked || target != usual;
    }
    note("clocks", failure, locked ? "locked" : "default");
  }

  void ask_processes() {
    constexpr unsigned kRoom = 1024;
    // Early R535 drivers write longer entries than the header declares. We need only the count.
    std::vector<nvml::Process> processes(std::size_t{2} * kRoom);
    unsigned count = kRoom;
    const auto failure =
        api_.processes ? failure_on(api_, api_.processes, id_, &count, processes.data())
                       : failure_on(api_, api_.older_processes, id_, &count, processes.data());
    note("processes", failure, count);
  }

  void ask_health() {
    ask<nvml::Wide>("ecc_corrected", std::identity(), api_.ecc_errors, nvml::kEccCorrected,
                    nvml::kEccSinceDriverLoad);
    ask<nvml::Wide>("ecc_uncorrected", std::identity(), api_.ecc_errors, nvml::kEccUncorrected,
                    nvml::kEccSinceDriverLoad);
    unsigned correctable = 0;
    unsigned uncorrectable = 0;
    unsigned pending = 0;
    unsigned failed = 0;
    const auto failure =
        failure_on(api_, api_.remapped_rows, id_, &correctable, &uncorrectable, &pending, &failed);
    note("remapped_rows", failure, correctable + uncorrectable);
    note("remap_pending", failure, pending != 0);
    note("remap_failed", failure, failed != 0);
    ask<unsigned>("replays", std::identity(), api_.replays);
    int now = 0;
    int next = 0;
    const auto unknown = failure_on(api_, api_.ecc_mode, id_, &now, &next);
    note("ecc_enabled", unknown, now != 0);
  }

  /// Before Ampere, a GPU retires pages where later ones remap rows.
  void ask_retired_pages() {
    constexpr std::uint64_t kMostRetired = 63;  // DCGM's limit; the GPU's table holds 64.
    const auto field = [&](unsigned id) { return if_known(nvml::read_field(api_, id_, id)); };
    const auto single = field(nvml::kRetiredForSingleBits);
    const auto twofold = field(nvml::kRetiredForDoubleBits);
    if (single && twofold) {
      facts_.set("remapped_rows", Json(*single + *twofold));
      facts_.set("remap_failed", Json(*single + *twofold >= kMostRetired));
    }
    if (const auto pending = field(nvml::kRetirementPending))
      facts_.set("remap_pending", Json(*pending != 0));
  }

  const Api& api_;
  nvml::DeviceId id_;
  GpuFacts facts_;
};

template <typename T>
Known<Json> as_fact(const Known<T>& known) {
  return known.index() == 0 ? Known<Json>(std::get<Missing>(known)) : Json(std::get<T>(known));
}

void add_nvlinks(const NvmlDevice& device, GpuFacts& facts) {
  const Known<NvlinkStates> states = device.nvlinks();
  if (const auto* missing = std::get_if<Missing>(&states)) {
    for (const char* name : {"nvlinks_up", "nvlinks_down"}) facts.set(name, *missing);
  } else {
    const auto [up, all] = std::get<NvlinkStates>(states);
    facts.set("nvlinks_up", Json(up));
    facts.set("nvlinks_down", Json(all - up));
  }
  facts.set("fabric_failures", as_fact(device.nvlink_failures()));
}

/// Nothing for a GPU that is counted but is not ours to use, as outside a job's cgroup.
std::optional<Known<std::string>> address_of(const Api& api, unsigned index) {
  nvml::DeviceId id = nullptr;
  nvml::PciInfo pci;
  std::optional<nvml::Status> status = api.device.if_present(index, &id);
  if (status == nvml::kNoPermission || status == nvml::kBlockedBySystem) return std::nullopt;
  auto failure = nvml::describe(api, decltype(api.device)::kName, status);
  if (failure) return Missing{*failure};
  // Some drivers, such as Jetson's, have no address to give.
  status = api.pci_info.if_present(id, &pci);
  if (status == nvml::kNotSupported) return std::nullopt;
  failure = nvml::describe(api, decltype(api.pci_info)::kName, status);
  if (failure) return Missing{*failure};
  return fmt::format("{:04x}:{:02x}:{:02x}.0", pci.domain, pci.bus, pci.device);
}

}  // namespace

Known<std::vector<Known<std::string>>> nvidia_addresses() {
  constexpr unsigned kMostDevices = 1024;
  const auto* api = std::get_if<Api>(&nvml::library());
  if (api == nullptr) return std::get<Missing>(nvml::library());
  unsigned count = 0;
  if (auto failure = failure_of(*api, api->device_count, &count)) return Missing{*failure};
  if (count > kMostDevices) return Missing{fmt::format("NVML counts {} devices", count)};
  std::vector<Known<std::string>> addresses;
  addresses.reserve(count);
  for (unsigned index = 0; index < count; ++index) {
    if (auto address = address_of(*api, index)) addresses.push_back(std::move(*address));
  }
  return addresses;
}

Known<std::vector<std::string>> nvidia_losses() {
  const auto listed = nvidia_addresses();
  if (const auto* missing = std::get_if<Missing>(&listed)) return *missing;
  std::vector<std::string> losses;
  for (const Known<std::string>& each : std::get<1>(listed)) {
    if (const auto* missing = std::get_if<Missing>(&each)) {
      losses.push_back("NVIDIA's driver counts a GPU that it cannot reach: " + missing->reason);
    } else if (const auto loss = NvmlDevice(std::get<std::string>(each)).loss()) {
      losses.push_back(fmt::format("the GPU at {} has failed: {}", std::get<1>(each), *loss));
    }
  }
  return losses;
}

std::optional<std::string> NvmlDevice::loss() const {
  if (!is_reachable()) return std::nullopt;
  // Questions that reach the GPU itself, for any loss that they bring to light.
  slowdowns();
  replays();
  const auto action = if_known(field(nvml::kRecoveryAction));
  if (auto loss = nvml::loss_of(id_)) return loss;
  if (action.value_or(0) == 0) return std::nullopt;
  return fmt::format("the driver asks for a reset, a reboot or a drain (action {})", *action);
}

std::optional<std::string> nvidia_cuda_version() {
  const auto* api = std::get_if<Api>(&nvml::library());
  int version = 0;
  if (api == nullptr || failure_of(*api, api->cuda_version, &version)) return std::nullopt;
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

GpuFacts NvmlDevice::facts() const {
  GpuFacts facts;
  if (!absence_.empty()) return facts;
  facts = Questioner(std::get<Api>(nvml::library()), id_).ask_all();
  facts.set("throttled", as_fact(slowdowns()));
  constexpr const char* kModes[] = {"none", "pass-through", "vGPU"};
  facts.set("virtualisation", Json(kModes[static_cast<int>(virtualisation())]));
  facts.set("confidential", Json(is_confidential_computing()));
  add_nvlinks(*this, facts);
  return facts;
}

std::optional<std::string> NvmlDevice::route_to(const NvmlDevice& other) const {
  static const std::map<int, const char*> routes{
      {0, "the same board"}, {10, "a PCIe switch"},        {20, "several PCIe switches"},
      {30, "a host bridge"}, {40, "several host bridges"}, {50, "the link between NUMA nodes"}};
  if (!absence_.empty() || !other.absence_.empty()) return std::nullopt;
  if (has_nvlink_to(other).value_or(false)) return "NVLink";
  const Api& api = std::get<Api>(nvml::library());
  int level = 0;
  if (failure_of(api, api.common_ancestor, id_, other.id_, &level) || !routes.contains(level))
    return std::nullopt;
  return routes.at(level);
}

}  // namespace ikbench::platform
