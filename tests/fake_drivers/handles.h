#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <utility>

#include "tests/fake_drivers/machine.h"

namespace fake {

/// The objects of one kind that a driver has given out, so that it can refuse any other.
template <typename T>
class Handles {
 public:
  explicit Handles(int refusal = kInvalidHandle) : refusal_(refusal) {}

  void* add(T object) {
    const std::scoped_lock lock(mutex_);
    objects_.emplace(++last_, std::move(object));
    return reinterpret_cast<void*>(last_);
  }

  T& at(const void* handle) {
    const std::scoped_lock lock(mutex_);
    const auto found = objects_.find(reinterpret_cast<std::uintptr_t>(handle));
    require(found != objects_.end(), refusal_);
    return found->second;
  }

  void remove(const void* handle) {
    const std::scoped_lock lock(mutex_);
    require(objects_.erase(reinterpret_cast<std::uintptr_t>(handle)) == 1, refusal_);
  }

 private:
  int refusal_;
  std::mutex mutex_;
  std::map<std::uintptr_t, T> objects_;
  /// Counts on from this table's own address, so that one kind is not taken for another.
  std::uintptr_t last_ = reinterpret_cast<std::uintptr_t>(this) << 16;
};

}  // namespace fake
