#pragma once

#include <ikbench/result.h>

#include <optional>
#include <string>
#include <string_view>
#include <variant>

namespace ikbench::platform {

/// A value, or why there is none.
template <typename T>
using Known = std::variant<Missing, T>;

template <typename T>
std::optional<T> if_known(const Known<T>& fact) {
  const T* value = std::get_if<T>(&fact);
  return value == nullptr ? std::nullopt : std::optional(*value);
}

/// What the kernel, a library or a tool tells of one GPU, by name. A fact is a value or a reason,
/// and never a zero that stands for "unsupported". Sizes are bytes, clocks hertz, power watts and
/// temperatures degrees Celsius.
class GpuFacts {
 public:
  /// A reason never replaces a value.
  void set(std::string_view name, Known<Json> fact);
  void add(const GpuFacts& other);

  /// Null if it is not known.
  const Json& operator[](std::string_view name) const { return lookup(values_, name); }
  std::string reason_for(std::string_view name) const;

  /// The values, null where there is none, with the reasons under `unknown`.
  Json to_json() const;
  static GpuFacts from_json(const Json& value);

 private:
  Json values_ = Json::object();
  Json reasons_ = Json::object();
};

}  // namespace ikbench::platform
