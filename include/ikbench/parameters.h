#pragma once

// A workload declares each parameter once, as a constant, and reads its value through that:
//
//   const Parameter<std::int64_t> size{{.name = "size", .type = ParameterType::Size}};
//   std::vector<char> buffer(context.parameters[size]);

#include <ikbench/declaration.h>

#include <type_traits>
#include <utility>

namespace ikbench {

/// `T` is what reading gives: bool, an integer type, double, Seconds, std::string,
/// std::vector<std::string> or Json. Make it a std::optional if the parameter may be absent, or is
/// a number that may be one of its keywords.
template <typename T>
struct Parameter : ParameterSpec {};

/// A case's values, converted as ParameterType says and with the defaults filled in.
class Parameters {
 public:
  Parameters() = default;
  /// From a map by name.
  Parameters(Json values) : values_(std::move(values)) {}

  /// Throws std::runtime_error if the value is no T.
  template <typename T>
  decltype(auto) operator[](const Parameter<T>& parameter) const {
    return read<T>(parameter.name);
  }
  /// Whether the suite or a default gave it.
  bool has(const ParameterSpec& parameter) const { return !json(parameter).is_null(); }
  /// A keyword is a text here, and an absent parameter is null.
  const Json& json(const ParameterSpec& parameter) const { return lookup(values_, parameter.name); }
  const Json& json() const { return values_; }

 private:
  template <typename T>
  decltype(auto) read(const std::string& name) const {
    if constexpr (std::is_same_v<T, Json>) {
      return lookup(values_, name);
    } else if constexpr (std::is_same_v<T, std::string>) {
      return as_text(values_, name);
    } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
      return as_texts(values_, name);
    } else if constexpr (std::is_same_v<T, bool>) {
      return as_bool(values_, name);
    } else if constexpr (std::is_integral_v<T>) {
      return as_integer_of<T>(values_, name);
    } else if constexpr (requires(T maybe) { maybe.has_value(); }) {
      using Held = typename T::value_type;
      const Json& value = lookup(values_, name);
      const bool is_keyword = value.is_string() && !std::is_same_v<Held, std::string>;
      return value.is_null() || is_keyword ? T() : T(read<Held>(name));
    } else {
      return T(as_number(values_, name));
    }
  }

  Json values_;
};

}  // namespace ikbench
