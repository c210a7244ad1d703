#pragma once

#include <cstddef>
#include <optional>

#include "harness/platform/device/device.h"
#include "harness/workloads/device_copy/pattern.h"

namespace ikbench::device_copy {

enum class Memory { Pageable, Pinned, Device };

/// One end of a copy, which can be filled and checked wherever it lives.
class Buffer {
 public:
  /// Throws Skip if there is no room.
  Buffer(platform::Device& device, Memory memory, std::size_t size);

  platform::Place place() const { return place_; }

  void fill(Pattern pattern);
  /// The offset of the first byte that differs from `pattern`.
  std::optional<std::size_t> find_mismatch(Pattern pattern) const;

 private:
  std::size_t size_;
  platform::Handle memory_;
  platform::Place place_;
};

}  // namespace ikbench::device_copy
