#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "tests/fake_drivers/machine.h"

namespace fake {

/// The host cannot read or write the address that this gives, as with a real device.
void* allocate_on(Gpu& gpu, std::size_t size);
void free_on_device(const void* address);

double free_memory_of(const Gpu& gpu);

void* allocate_pinned(std::size_t size);
void free_pinned(const void* address);

/// Bytes that a copy may touch.
struct Region {
  std::byte* bytes = nullptr;
  Gpu* gpu = nullptr;  ///< Null on the host.
  /// Keeps the allocation alive while the copy is queued. Null for pageable memory.
  std::shared_ptr<std::byte> owner;
  /// To the end of the allocation.
  std::size_t size = 0;
};

/// Has no owner if `address` is in no allocation.
Region find_region(const void* address, std::size_t size);
/// Each refuses a range that is of the other kind, or runs past the end of its allocation.
Region device_region(const void* address, std::size_t size);
Region host_region(const void* address, std::size_t size);

}  // namespace fake
