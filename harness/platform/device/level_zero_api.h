#pragma once

// The part of Level Zero that we call. The tests check it against ze_api.h.

#include <cstddef>
#include <cstdint>

#include "harness/platform/device/shared_library.h"

namespace ikbench::platform::level_zero {

using Status = int;
using Uint = std::uint32_t;
using Driver = void*;
using DeviceId = void*;
using Context = void*;
using List = void*;
using Pool = void*;
using Event = void*;

inline constexpr Status kSuccess = 0;
inline constexpr Status kDeviceLost = 0x70000001;
inline constexpr Status kOutOfHostMemory = 0x70000002;
inline constexpr Status kOutOfDeviceMemory = 0x70000003;
inline constexpr Status kUninitialized = 0x78000001;
inline constexpr Status kUnsupportedSize = 0x78000009;

inline constexpr Uint kInitGpuOnly = 1;
inline constexpr int kTypeGpu = 1;
inline constexpr Uint kDeviceIntegrated = 1;
inline constexpr Uint kGroupComputes = 1;
inline constexpr Uint kGroupCopies = 2;

// Each struct starts with a number that says which it is, and a pointer to an extension.

struct DriverProperties {
  int stype = 1;
  void* next = nullptr;
  std::uint8_t uuid[16] = {};
  Uint version = 0;
};

struct DeviceProperties {
  /// That of version 1.2. With the older one, the timer's rate comes as rounded nanoseconds.
  int stype = 0x20006;
  void* next = nullptr;
  int type = 0;
  Uint vendor = 0;
  Uint model = 0;
  Uint flags = 0;
  Uint subdevice = 0;
  Uint megahertz = 0;
  std::uint64_t largest_buffer = 0;
  Uint unused[7] = {};
  std::uint64_t ticks_per_second = 0;
  Uint clock_bits = 0;
  Uint timestamp_bits = 0;
  std::uint8_t uuid[16] = {};
  char name[256] = {};
};

struct MemoryProperties {
  int stype = 7;
  void* next = nullptr;
  Uint unused[3] = {};
  std::uint64_t size = 0;
  char name[256] = {};
};

struct QueueGroup {
  int stype = 6;
  void* next = nullptr;
  Uint flags = 0;
  std::size_t largest_fill_pattern = 0;
  Uint queues = 0;
};

struct PciProperties {
  int stype = 0x10008;
  void* next = nullptr;
  Uint domain = 0;
  Uint bus = 0;
  Uint device = 0;
  Uint function = 0;
  std::int64_t speed[2] = {};
};

struct ContextDescription {
  int stype = 0xd;
  const void* next = nullptr;
  Uint flags = 0;
};

struct QueueDescription {
  int stype = 0xe;
  const void* next = nullptr;
  Uint group = 0;
  Uint index = 0;
  Uint flags = 0;
  int mode = 2;  ///< Asynchronous.
  int priority = 0;
};

struct PoolDescription {
  int stype = 0x10;
  const void* next = nullptr;
  Uint flags = 1 | 4;  ///< Visible to the host, with timestamps.
  Uint count = 0;
};

struct EventDescription {
  int stype = 0x11;
  const void* next = nullptr;
  Uint index = 0;
  Uint signal = 4;  ///< What came before it is flushed to the host.
  Uint wait = 0;
};

struct DeviceMemoryDescription {
  int stype = 0x15;
  const void* next = nullptr;
  Uint flags = 0;
  Uint ordinal = 0;
};

struct HostMemoryDescription {
  int stype = 0x16;
  const void* next = nullptr;
  Uint flags = 0;
};

struct Timestamps {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t within_context[2] = {};
};

struct Api {
  SharedLibrary library;

  Symbol<"zeInit", Status(Uint)> init{library};
  Symbol<"zeDriverGet", Status(Uint*, Driver*)> drivers{library};
  Symbol<"zeDriverGetProperties", Status(Driver, DriverProperties*)> driver_properties{library};
  Symbol<"zeDeviceGet", Status(Driver, Uint*, DeviceId*)> devices{library};
  Symbol<"zeDeviceGetProperties", Status(DeviceId, DeviceProperties*)> properties{library};
  Symbol<"zeDeviceGetMemoryProperties", Status(DeviceId, Uint*, MemoryProperties*)> memories{
      library};
  Symbol<"zeDeviceGetCommandQueueGroupProperties", Status(DeviceId, Uint*, QueueGroup*)>
      queue_groups{library};
  Symbol<"zeDevicePciGetPropertiesExt", Status(DeviceId, PciProperties*)> pci{library};

  Symbol<"zeContextCreate", Status(Driver, const ContextDescription*, Context*)> create_context{
      library};
  Symbol<"zeContextDestroy", Status(Context)> destroy_context{library};

  Symbol<"zeMemAllocDevice", Status(Context, const DeviceMemoryDescription*, std::size_t,
                                    std::size_t, DeviceId, void**)>
      allocate{library};
  Symbol<"zeMemAllocHost",
         Status(Context, const HostMemoryDescription*, std::size_t, std::size_t, void**)>
      allocate_host{library};
  Symbol<"zeMemFree", Status(Context, void*)> free{library};

  Symbol<"zeCommandListCreateImmediate", Status(Context, DeviceId, const QueueDescription*, List*)>
      create_list{library};
  Symbol<"zeCommandListAppendMemoryCopy",
         Status(List, void*, const void*, std::size_t, Event, Uint, Event*)>
      copy{library};
  Symbol<"zeCommandListAppendBarrier", Status(List, Event, Uint, Event*)> barrier{library};
  Symbol<"zeCommandListDestroy", Status(List)> destroy_list{library};

  Symbol<"zeEventPoolCreate", Status(Context, const PoolDescription*, Uint, DeviceId*, Pool*)>
      create_pool{library};
  Symbol<"zeEventPoolDestroy", Status(Pool)> destroy_pool{library};
  Symbol<"zeEventCreate", Status(Pool, const EventDescription*, Event*)> create_event{library};
  Symbol<"zeEventHostSynchronize", Status(Event, std::uint64_t)> wait_for_event{library};
  Symbol<"zeEventHostReset", Status(Event)> reset_event{library};
  Symbol<"zeEventQueryKernelTimestamp", Status(Event, Timestamps*)> timestamps{library};
  Symbol<"zeEventDestroy", Status(Event)> destroy_event{library};
};

}  // namespace ikbench::platform::level_zero
