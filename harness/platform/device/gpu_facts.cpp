#include "harness/platform/device/gpu_facts.h"

namespace ikbench::platform {
namespace {

constexpr const char* kReasons = "unknown";

}  // namespace

void GpuFacts::set(std::string_view name, Known<Value> fact) {
  auto* value = std::get_if<Value>(&fact);
  if (value != nullptr && !value->is_null()) {
    values_.set(name, std::move(*value));
    std::erase_if(reasons_.map(), [&](const Value::Member& each) { return each.first == name; });
  } else if (values_[name].is_null()) {
    values_.set(name, nullptr);
    if (value == nullptr) reasons_.set(name, std::get<Missing>(fact).reason);
  }
}

void GpuFacts::add(const GpuFacts& other) {
  for (const auto& [name, value] : other.values_.map()) set(name, value);
  for (const auto& [name, reason] : other.reasons_.map()) set(name, Missing{reason.text()});
}

std::string GpuFacts::reason_for(std::string_view name) const {
  return reasons_[name].text_or_none().value_or("this device does not report it");
}

Value GpuFacts::to_value() const {
  Value value = values_;
  value.set(kReasons, reasons_);
  return value;
}

GpuFacts GpuFacts::from_value(const Value& value) {
  GpuFacts facts;
  for (const auto& [name, member] : value.map()) {
    if (name != kReasons) facts.values_.set(name, member);
  }
  facts.reasons_ = value[kReasons];
  return facts;
}

}  // namespace ikbench::platform
