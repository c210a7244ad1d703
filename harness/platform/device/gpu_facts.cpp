#include "harness/platform/device/gpu_facts.h"

namespace ikbench::platform {
namespace {

constexpr const char* kReasons = "unknown";

}  // namespace

void GpuFacts::set(std::string_view name, Known<Json> fact) {
  auto* value = std::get_if<Json>(&fact);
  if (value != nullptr && !value->is_null()) {
    values_[name] = std::move(*value);
    reasons_.erase(name);
  } else if (lookup(values_, name).is_null()) {
    values_[name] = nullptr;
    if (value == nullptr) reasons_[name] = std::get<Missing>(fact).reason;
  }
}

void GpuFacts::add(const GpuFacts& other) {
  for (const auto& [name, value] : as_map(other.values_)) set(name, value);
  for (const auto& [name, reason] : as_map(other.reasons_)) set(name, Missing{as_text(reason)});
}

std::string GpuFacts::reason_for(std::string_view name) const {
  return optional_text(reasons_, name).value_or("this device does not report it");
}

Json GpuFacts::to_json() const {
  Json value = values_;
  value[kReasons] = reasons_;
  return value;
}

GpuFacts GpuFacts::from_json(const Json& value) {
  GpuFacts facts;
  for (const auto& [name, member] : as_map(value)) {
    if (name != kReasons) facts.values_[name] = member;
  }
  facts.reasons_ = lookup(value, kReasons);
  return facts;
}

}  // namespace ikbench::platform
