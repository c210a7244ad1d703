#pragma once

// Compile-time checks of our declarations against a vendor's header.

#include <cstddef>
#include <type_traits>

#include "harness/platform/device/shared_library.h"

namespace ikbench::platform {

/// A type as the calling convention sees it: an enum is an int, and a handle points to void.
template <typename T>
struct Abi {
  using Type = T;
};
template <typename T>
  requires(std::is_enum_v<T> && !std::is_const_v<T> && sizeof(T) == sizeof(int))
struct Abi<T> {
  using Type = int;
};
template <typename T>
  requires(std::is_class_v<T> && !std::is_const_v<T>)
struct Abi<T> {
  using Type = void;
};
template <typename T>
struct Abi<const T> {
  using Type = const typename Abi<T>::Type;
};
template <typename T>
struct Abi<T*> {
  using Type = typename Abi<T>::Type*;
};
template <typename Return, typename... Arguments>
struct Abi<Return(Arguments...)> {
  using Type = typename Abi<Return>::Type(typename Abi<Arguments>::Type...);
};

template <typename One, typename Other>
inline constexpr bool kSameAbi = std::is_same_v<typename Abi<One>::Type, typename Abi<Other>::Type>;

static_assert(!kSameAbi<int(unsigned*, unsigned), int(unsigned long long*, std::size_t)>);
static_assert(!kSameAbi<int(void*), int(void**)>);

/// How many functions a table has, so that one added to it cannot go unchecked.
template <typename Api>
inline constexpr std::size_t kFunctionsIn = (sizeof(Api) - sizeof(SharedLibrary)) / sizeof(void*);

}  // namespace ikbench::platform

#define IKBENCH_SPELLING(name) #name

/// Checks a member of `Api`, and gives its symbol's name. The name is compared after the header's
/// macros have renamed `function`, as they would for a program that linked to it.
#define IKBENCH_CHECKED(member, function)                                    \
  [] {                                                                       \
    using Ours = decltype(Api::member);                                      \
    static_assert(Ours::kName == IKBENCH_SPELLING(function));                \
    static_assert(kSameAbi<Ours::Signature, decltype(function)>, #function); \
    return Ours::kName.data();                                               \
  }()
