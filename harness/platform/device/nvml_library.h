#pragma once

// Loading NVIDIA's management library, and calling it without exceptions.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "harness/platform/device/gpu_facts.h"
#include "harness/platform/device/nvml_api.h"

namespace ikbench::platform::nvml {

/// Started on the first call, and left running until the process ends.
const Known<Api>& library();

/// `status` is absent if the library has no such function.
std::optional<std::string> describe(const Api& api, std::string_view function,
                                    std::optional<Status> status);

template <typename Function, typename... Arguments>
std::optional<std::string> failure_of(const Api& api, const Function& function,
                                      Arguments... arguments) {
  return describe(api, Function::kName, function.if_present(arguments...));
}

/// Remembers the failure if `status` says that the GPU is lost or needs a reset. Any call may be
/// the only one to say so.
void note_loss(DeviceId device, std::optional<Status> status, const std::string& failure);
/// The first such failure of this device, in this process.
std::optional<std::string> loss_of(DeviceId device);

/// As failure_of, for a function that takes a device first.
template <typename Function, typename... Arguments>
std::optional<std::string> failure_on(const Api& api, const Function& function, DeviceId device,
                                      Arguments... arguments) {
  const std::optional<Status> status = function.if_present(device, arguments...);
  std::optional<std::string> failure = describe(api, Function::kName, status);
  if (failure) note_loss(device, status, *failure);
  return failure;
}

/// One of the numbered fields.
Known<std::uint64_t> read_field(const Api& api, DeviceId device, unsigned id, unsigned scope = 0);

}  // namespace ikbench::platform::nvml
