#pragma once

// Loading NVIDIA's management library, and calling it without exceptions.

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

}  // namespace ikbench::platform::nvml
