#include "harness/platform/device/nvml.h"

#include <chrono>
#include <thread>
#include <utility>

#include "harness/platform/device/nvml_library.h"

namespace ikbench::platform {
namespace {

using nvml::failure_of;
using nvml::library;

std::optional<PcieLink> link_of(const Known<std::uint64_t>& generation,
                                const Known<std::uint64_t>& width) {
  const auto number = [](const auto& known) {
    return static_cast<std::int64_t>(if_known(known).value_or(0));
  };
  return PcieLink::of(number(generation), number(width));
}

}  // namespace

std::optional<std::string> nvidia_driver_version() {
  const auto* api = std::get_if<nvml::Api>(&library());
  char text[nvml::kDriverVersionSize + 1] = {};
  if (api == nullptr || failure_of(*api, api->driver_version, text, nvml::kDriverVersionSize)) {
    return std::nullopt;
  }
  return text;
}

bool is_confidential_computing() {
  const auto* api = std::get_if<nvml::Api>(&library());
  nvml::ConfidentialSettings settings;
  if (api == nullptr || failure_of(*api, api->confidential, &settings)) return false;
  return settings.feature == 1 || settings.multi_gpu == 1;
}

NvmlDevice::NvmlDevice(const std::optional<std::string>& pci_address) {
  if (!pci_address) {
    absence_ = "the driver does not give the device's PCI address";
  } else if (const auto* api = std::get_if<nvml::Api>(&library())) {
    const auto status = api->device_at.if_present(pci_address->c_str(), &id_);
    absence_ = nvml::describe(*api, decltype(api->device_at)::kName, status).value_or("");
    is_forbidden_ = status == nvml::kNoPermission || status == nvml::kBlockedBySystem;
  } else {
    absence_ = std::get<Missing>(library()).reason;
  }
}

template <typename T, typename Function, typename... Arguments>
Known<std::uint64_t> NvmlDevice::ask(Function function, Arguments... arguments) const {
  if (!absence_.empty()) return Missing{absence_};
  const auto& api = std::get<nvml::Api>(library());
  T value = 0;
  if (auto failure = nvml::failure_on(api, api.*function, id_, arguments..., &value)) {
    return Missing{std::move(*failure)};
  }
  return static_cast<std::uint64_t>(value);
}

Known<std::uint64_t> NvmlDevice::field(unsigned id, unsigned scope) const {
  if (!absence_.empty()) return Missing{absence_};
  return nvml::read_field(std::get<nvml::Api>(library()), id_, id, scope);
}

bool NvmlDevice::is_divided_by_mig() const {
  unsigned now = 0;
  return if_known(ask<unsigned>(&nvml::Api::mig_mode, &now)) && now != 0;
}

bool NvmlDevice::is_ecc_off() const {
  int now = 0;
  return if_known(ask<int>(&nvml::Api::ecc_mode, &now)) && now == 0;
}

Virtualisation NvmlDevice::virtualisation() const {
  const auto mode = if_known(ask<int>(&nvml::Api::virtualisation));
  if (mode == nvml::kPassThrough) return Virtualisation::PassThrough;
  return mode == nvml::kVirtualGpu ? Virtualisation::VirtualGpu : Virtualisation::None;
}

void NvmlDevice::correct(Hop& own) const {
  if (own.kind == HopKind::Internal) return;
  // The slot caps this generation, but not this width: cards that are wired x8 still say 16.
  if (const auto most = link_of(ask<unsigned>(&nvml::Api::max_generation),
                                ask<unsigned>(&nvml::Api::max_width))) {
    own.supported = agreed_by(own.supported, most);
    own.ceiling = agreed_by(own.ceiling, most);
    own.is_generation_sure = true;
  }
  if (const auto current =
          link_of(ask<unsigned>(&nvml::Api::generation), ask<unsigned>(&nvml::Api::width))) {
    own.current = own.kind == HopKind::CloudPort ? agreed_by(own.current, current) : current;
  }
}

std::optional<bool> NvmlDevice::has_nvlink_to(const NvmlDevice& other) const {
  if (!other.absence_.empty()) return std::nullopt;
  const auto status = if_known(ask<int>(&nvml::Api::peer_status, other.id_, nvml::kPeerOverNvlink));
  if (!status || *status == nvml::kPeerUnknown) return std::nullopt;
  return *status == nvml::kPeerOk;
}

Known<std::vector<std::string>> NvmlDevice::slowdowns() const {
  constexpr std::pair<nvml::Wide, const char*> kCauses[] = {
      {nvml::kHardwareSlowdown, "hardware slowdown"},
      {nvml::kSoftwareThermalSlowdown, "software thermal slowdown"},
      {nvml::kHardwareThermalSlowdown, "hardware thermal slowdown"},
      {nvml::kPowerBrake, "power brake"},
  };
  const auto read_mask = [this] {
    const auto newer = ask<nvml::Wide>(&nvml::Api::clock_events);
    return std::holds_alternative<Missing>(newer) ? ask<nvml::Wide>(&nvml::Api::throttle_reasons)
                                                  : newer;
  };
  auto mask = read_mask();
  // A healthy GPU may show a hardware slowdown while its clocks change, so that must last.
  if (auto* bits = std::get_if<std::uint64_t>(&mask);
      bits != nullptr && (*bits & nvml::kHardwareSlowdown) != 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    const auto later = read_mask();
    if (const auto* kept = std::get_if<std::uint64_t>(&later))
      *bits &= *kept | ~nvml::kHardwareSlowdown;
  }
  if (const auto* missing = std::get_if<Missing>(&mask)) return *missing;
  std::vector<std::string> causes;
  for (const auto& [bit, cause] : kCauses) {
    if ((std::get<std::uint64_t>(mask) & bit) != 0) causes.emplace_back(cause);
  }
  return causes;
}

Known<std::uint64_t> NvmlDevice::replays() const {
  return ask<unsigned>(&nvml::Api::replays);
}

Known<std::uint64_t> NvmlDevice::energy() const {
  return ask<nvml::Wide>(&nvml::Api::energy);
}

Sensors NvmlDevice::sensors() const {
  const auto scaled = [](const Known<std::uint64_t>& known, double scale) {
    const auto value = if_known(known);
    return value ? std::optional(static_cast<double>(*value) * scale) : std::nullopt;
  };
  return {scaled(ask<unsigned>(&nvml::Api::clock, nvml::kGraphicsClock, nvml::kClockNow), 1e6),
          scaled(ask<unsigned>(&nvml::Api::power), 1e-3),
          scaled(ask<unsigned>(&nvml::Api::temperature, nvml::kTemperatureOfGpu), 1)};
}

Handle NvmlDevice::listen_for_xids() const {
  if (!is_reachable()) return {};
  const auto& api = std::get<nvml::Api>(library());
  nvml::EventSet set = nullptr;
  if (failure_of(api, api.create_event_set, &set)) return {};
  Handle owner(set, [&api](void* owned) { api.free_event_set.if_present(owned); });
  if (nvml::failure_on(api, api.register_events, id_, nvml::kXidEvent, set)) return {};
  return owner;
}

Known<std::uint64_t> NvmlDevice::ecc_errors() const {
  std::uint64_t total = 0;
  for (const int type : {nvml::kEccCorrected, nvml::kEccUncorrected}) {
    auto count = ask<nvml::Wide>(&nvml::Api::ecc_errors, type, nvml::kEccSinceDriverLoad);
    if (std::holds_alternative<Missing>(count)) return count;
    total += std::get<std::uint64_t>(count);
  }
  return total;
}

}  // namespace ikbench::platform
