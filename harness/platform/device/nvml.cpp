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
  const auto* known_generation = std::get_if<std::uint64_t>(&generation);
  const auto* known_width = std::get_if<std::uint64_t>(&width);
  if (known_generation == nullptr || known_width == nullptr) return std::nullopt;
  return PcieLink::of(static_cast<std::int64_t>(*known_generation),
                      static_cast<std::int64_t>(*known_width));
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

NvmlDevice::NvmlDevice(const std::optional<std::string>& pci_address) {
  if (!pci_address) {
    absence_ = "the driver does not give the device's PCI address";
  } else if (const auto* api = std::get_if<nvml::Api>(&library())) {
    absence_ = failure_of(*api, api->device_at, pci_address->c_str(), &id_).value_or("");
  } else {
    absence_ = std::get<Missing>(library()).reason;
  }
}

template <typename T, typename Function, typename... Arguments>
Known<std::uint64_t> NvmlDevice::ask(Function function, Arguments... arguments) const {
  if (!absence_.empty()) return Missing{absence_};
  const auto& api = std::get<nvml::Api>(library());
  T value = 0;
  if (auto failure = failure_of(api, api.*function, id_, arguments..., &value)) {
    return Missing{std::move(*failure)};
  }
  return static_cast<std::uint64_t>(value);
}

void NvmlDevice::correct(Hop& own) const {
  own.supported = agreed_by(own.supported, link_of(ask<unsigned>(&nvml::Api::max_generation),
                                                   ask<unsigned>(&nvml::Api::max_width)));
  if (const auto current =
          link_of(ask<unsigned>(&nvml::Api::generation), ask<unsigned>(&nvml::Api::width)))
    own.current = current;
}

std::optional<bool> NvmlDevice::has_nvlink_to(const NvmlDevice& other) const {
  if (!other.absence_.empty()) return std::nullopt;
  const auto answer = ask<int>(&nvml::Api::peer_status, other.id_, nvml::kPeerOverNvlink);
  const auto* status = std::get_if<std::uint64_t>(&answer);
  if (status == nullptr || *status == nvml::kPeerUnknown) return std::nullopt;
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
