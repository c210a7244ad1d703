#pragma once

// Vendor libraries, found at run time.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace ikbench::platform {

/// A loaded library. It is never unloaded, since drivers leave threads and exit handlers behind.
class SharedLibrary {
 public:
  /// Loads the first of `names` that the dynamic linker can. Throws Skip if there is none.
  explicit SharedLibrary(const std::vector<std::string>& names);

  /// Null if the library has no such symbol.
  void* find(const char* symbol) const;
  /// The file that was really loaded.
  const std::string& path() const { return path_; }

 private:
  void* handle_ = nullptr;
  std::string path_;
};

/// A string literal as a template argument.
template <std::size_t Size>
struct SymbolName {
  constexpr SymbolName(const char (&literal)[Size]) { std::copy_n(literal, Size, text); }
  template <std::size_t Prefix>
  constexpr SymbolName(const SymbolName<Prefix>& prefix, const char* rest) {
    std::copy_n(rest, Size - Prefix + 1, std::copy_n(prefix.text, Prefix - 1, text));
  }
  char text[Size] = {};
};

template <std::size_t Prefix, std::size_t Rest>
constexpr auto operator+(const SymbolName<Prefix>& prefix, const char (&rest)[Rest]) {
  return SymbolName<Prefix + Rest - 1>(prefix, rest);
}

template <SymbolName Name, typename Signature>
class Symbol;

/// A function of a library. Its absence is an error only once it is called, so an older driver
/// can run every case that does not need it.
template <SymbolName Name, typename Return, typename... Arguments>
class Symbol<Name, Return(Arguments...)> {
 public:
  using Signature = Return(Arguments...);
  static constexpr std::string_view kName = Name.text;

  explicit Symbol(const SharedLibrary& library)
      : function_(reinterpret_cast<Signature*>(library.find(Name.text))) {}

  explicit operator bool() const { return function_ != nullptr; }

  Return operator()(Arguments... arguments) const {
    if (function_ == nullptr) {
      throw std::runtime_error("the driver has no " + std::string(kName) + ": it is too old");
    }
    return function_(arguments...);
  }

  /// For destructors and for functions that a driver may lack.
  std::optional<Return> if_present(Arguments... arguments) const {
    if (function_ == nullptr) return std::nullopt;
    return function_(arguments...);
  }

 private:
  Signature* function_;
};

}  // namespace ikbench::platform
