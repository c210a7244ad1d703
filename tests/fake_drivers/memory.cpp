#include "tests/fake_drivers/memory.h"

#include <sys/mman.h>

#include <map>
#include <mutex>

namespace fake {
namespace {

struct Allocation {
  std::size_t size;
  Gpu* gpu;  ///< Null if pinned.
  std::shared_ptr<std::byte> bytes;
};

/// No process has addresses this high.
constexpr std::uintptr_t kFirstDeviceAddress = std::uintptr_t{1} << 62;
constexpr std::uintptr_t kDeviceAddressStep = std::uintptr_t{1} << 44;

std::mutex mutex;
std::map<std::uintptr_t, Allocation> allocations;
std::uintptr_t next_device_address = kFirstDeviceAddress;

double used_on(const Gpu* gpu) {
  double used = gpu != nullptr ? gpu->memory_in_use : 0;
  for (const auto& [address, other] : allocations) {
    if (other.gpu == gpu) used += static_cast<double>(other.size);
  }
  return used;
}

void* allocate(Gpu* gpu, std::size_t size, double capacity) {
  require(size > 0, kInvalidValue);
  const std::scoped_lock lock(mutex);
  require(used_on(gpu) + static_cast<double>(size) <= capacity, kOutOfMemory);

  void* mapped = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(mapped != MAP_FAILED, kOutOfMemory);
  ::madvise(mapped, size, MADV_HUGEPAGE);
  auto address = reinterpret_cast<std::uintptr_t>(mapped);
  if (gpu != nullptr) address = next_device_address += kDeviceAddressStep;
  allocations[address] = {
      size, gpu, {static_cast<std::byte*>(mapped), [size](void* bytes) { ::munmap(bytes, size); }}};
  return reinterpret_cast<void*>(address);
}

bool is_on_device(const void* address) {
  return reinterpret_cast<std::uintptr_t>(address) >= kFirstDeviceAddress;
}

void release(const void* address) {
  const std::scoped_lock lock(mutex);
  require(allocations.erase(reinterpret_cast<std::uintptr_t>(address)) == 1, kInvalidValue);
}

}  // namespace

void* allocate_on(Gpu& gpu, std::size_t size) {
  return allocate(&gpu, size, gpu.memory);
}

void free_on_device(const void* address) {
  require(is_on_device(address), kInvalidValue);
  release(address);
}

double free_memory_of(const Gpu& gpu) {
  const std::scoped_lock lock(mutex);
  return gpu.memory - used_on(&gpu);
}

void* allocate_pinned(std::size_t size) {
  return allocate(nullptr, size, machine().pin_limit);
}

void free_pinned(const void* address) {
  require(!is_on_device(address), kInvalidValue);
  release(address);
}

Region find_region(const void* address, std::size_t size) {
  const std::scoped_lock lock(mutex);
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  const auto after = allocations.upper_bound(at);
  if (after == allocations.begin()) return {};
  const auto& [start, allocation] = *std::prev(after);
  const std::size_t offset = at - start;
  if (offset >= allocation.size) return {};
  require(size <= allocation.size - offset, kInvalidValue);
  return {allocation.bytes.get() + offset, allocation.gpu, allocation.bytes,
          allocation.size - offset};
}

Region device_region(const void* address, std::size_t size) {
  Region region = find_region(address, size);
  require(region.gpu != nullptr, kInvalidValue);
  return region;
}

Region host_region(const void* address, std::size_t size) {
  require(address != nullptr && !is_on_device(address), kInvalidValue);
  Region region = find_region(address, size);
  region.bytes = static_cast<std::byte*>(const_cast<void*>(address));
  return region;
}

}  // namespace fake
