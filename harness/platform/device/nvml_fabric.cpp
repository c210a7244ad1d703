// The parts of nvml.h that tell of NVLink, between GPUs and to a Grace CPU.

#include <algorithm>

#include "harness/platform/device/nvml.h"
#include "harness/platform/device/nvml_library.h"

namespace ikbench::platform {
namespace {

/// Far more than any GPU has, lest a driver's nonsense be looped over.
constexpr std::uint64_t kMostLinks = 256;

std::optional<std::uint64_t> sum_of(const Known<std::uint64_t>& one,
                                    const Known<std::uint64_t>& other) {
  if (!if_known(one) || !if_known(other)) return std::nullopt;
  return *if_known(one) + *if_known(other);
}

}  // namespace

Known<std::uint64_t> NvmlDevice::count_nvlinks() const {
  Known<std::uint64_t> count = field(nvml::kNvlinkCount);
  if (const auto known = if_known(count)) return std::min(*known, kMostLinks);
  if (!is_reachable()) return count;
  int active = 0;
  const auto status = std::get<nvml::Api>(nvml::library()).nvlink_state.if_present(id_, 0, &active);
  return status == nvml::kNotSupported ? std::uint64_t{0} : count;
}

Known<NvlinkStates> NvmlDevice::nvlinks() const {
  const Known<std::uint64_t> count = count_nvlinks();
  if (const auto* missing = std::get_if<Missing>(&count)) return *missing;
  const auto& api = std::get<nvml::Api>(nvml::library());
  NvlinkStates states;
  for (unsigned link = 0; link < std::get<std::uint64_t>(count); ++link) {
    int active = 0;
    // The count takes in links that this board does not bring out, and those have no state.
    if (nvml::failure_on(api, api.nvlink_state, id_, link, &active)) continue;
    ++states.all;
    states.up += active == 1 ? 1 : 0;
  }
  return states;
}

Known<std::uint64_t> NvmlDevice::sum_over_nvlinks(unsigned id) const {
  Known<std::uint64_t> count = count_nvlinks();
  if (if_known(count).value_or(0) == 0) return count;
  Known<std::uint64_t> sum = field(id, 0);
  for (unsigned link = 1; link < std::get<std::uint64_t>(count); ++link) {
    if (const auto more = if_known(field(id, link))) sum = if_known(sum).value_or(0) + *more;
  }
  return sum;
}

Known<std::uint64_t> NvmlDevice::nvlink_failures() const {
  return sum_over_nvlinks(nvml::kFailedRecoveriesOfNvlink);
}

Known<FabricCounters> NvmlDevice::nvlink_counters() const {
  // Up to Ampere there are totals, Hopper counts by link, and Blackwell counts other things.
  if (const auto errors = sum_of(field(nvml::kNvlinkReplays), field(nvml::kNvlinkRecoveries))) {
    return FabricCounters{
        *errors, sum_of(field(nvml::kNvlinkFlitCrcErrors), field(nvml::kNvlinkDataCrcErrors))};
  }
  if (const auto errors = sum_of(sum_over_nvlinks(nvml::kReplaysOfNvlink),
                                 sum_over_nvlinks(nvml::kRecoveriesOfNvlink))) {
    return FabricCounters{*errors, if_known(sum_over_nvlinks(nvml::kCrcErrorsOfNvlink))};
  }
  const Known<std::uint64_t> failures = nvlink_failures();
  if (const auto* missing = std::get_if<Missing>(&failures)) return *missing;
  return FabricCounters{std::get<std::uint64_t>(failures)};
}

Known<ChipLinks> NvmlDevice::chip_links() const {
  const Known<std::uint64_t> count = field(nvml::kC2cCount);
  if (const auto* missing = std::get_if<Missing>(&count)) return *missing;
  NvlinkStates states{.all = static_cast<unsigned>(std::min(*if_known(count), kMostLinks))};
  std::uint64_t megabytes = 0;
  for (unsigned link = 0; link < states.all; ++link) {
    if (if_known(field(nvml::kStateOfC2c, link)) != 1) continue;
    ++states.up;
    megabytes += if_known(field(nvml::kMegabytesOfC2c, link)).value_or(0);
  }
  if (megabytes == 0) return Missing{"NVML gives no speed for the links to the CPU"};
  return ChipLinks{states, static_cast<double>(megabytes) * 1e6};
}

}  // namespace ikbench::platform
