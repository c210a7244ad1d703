#include "harness/platform/device/nvml_library.h"

#include <fmt/format.h>
#include <ikbench/interface.h>

#include <map>
#include <mutex>

#include "harness/base/text.h"

namespace ikbench::platform::nvml {
namespace {

std::mutex losses_mutex;
std::map<DeviceId, std::string> losses;

}  // namespace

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

void note_loss(DeviceId device, std::optional<Status> status, const std::string& failure) {
  if (status != kGpuIsLost && status != kResetRequired) return;
  const std::scoped_lock lock(losses_mutex);
  losses.emplace(device, failure);
}

std::optional<std::string> loss_of(DeviceId device) {
  const std::scoped_lock lock(losses_mutex);
  const auto found = losses.find(device);
  return found == losses.end() ? std::nullopt : std::optional(found->second);
}

Known<std::uint64_t> read_field(const Api& api, DeviceId device, unsigned id, unsigned scope) {
  Field field{.id = id, .scope = scope};
  if (auto failure = failure_on(api, api.fields, device, 1, &field)) return Missing{*failure};
  if (auto failure = describe(api, fmt::format("NVML's field {}", id), field.status)) {
    note_loss(device, field.status, *failure);
    return Missing{*failure};
  }
  const bool is_short = field.type == kUnsignedInt || field.type == kSignedInt;
  return static_cast<std::uint64_t>(is_short ? field.value & 0xffff'ffff : field.value);
}

}  // namespace ikbench::platform::nvml
