#include "harness/platform/device/nvml_library.h"

#include <fmt/format.h>

#include "harness/core/text.h"
#include "harness/core/workload.h"

namespace ikbench::platform::nvml {

const Known<Api>& library() {
  static const Known<Api> loaded = []() -> Known<Api> {
    try {
      Api api{SharedLibrary({"libnvidia-ml.so.1"})};
      if (auto failure = failure_of(api, api.init)) return Missing{std::move(*failure)};
      return api;
    } catch (const Skip& absence) {
      return Missing{absence.what()};
    }
  }();
  return loaded;
}

std::optional<std::string> describe(const Api& api, std::string_view function,
                                    std::optional<Status> status) {
  if (!status) return fmt::format("this driver has no {}", function);
  if (*status == kSuccess) return std::nullopt;
  const char* text = api.error_text.if_present(*status).value_or(nullptr);
  return fmt::format("{}: {} (NVML error {})", function,
                     to_lower(text != nullptr ? text : "failed"), *status);
}

}  // namespace ikbench::platform::nvml
