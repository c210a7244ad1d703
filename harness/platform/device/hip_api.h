#pragma once

// The part of the HIP runtime that we call. The tests check it against hip_runtime_api.h.
// hipGetDeviceProperties is left out because its struct changed in version 6.

#include <cstddef>
#include <cstdint>

#include "harness/platform/device/shared_library.h"

namespace ikbench::platform::hip {

using Status = int;
using StreamId = void*;
using Event = void*;
using Module = void*;
using Function = void*;

inline constexpr Status kSuccess = 0;
inline constexpr Status kOutOfMemory = 2;
inline constexpr Status kNoDevice = 100;
inline constexpr Status kInvalidDevice = 101;
inline constexpr Status kPeerAccessAlreadyEnabled = 704;

inline constexpr int kAttributeIntegrated = 16;
inline constexpr int kAttributeL2CacheSize = 19;
inline constexpr int kAttributeCapabilityMajor = 23;
inline constexpr int kAttributeMemoryBusBits = 59;
inline constexpr int kAttributeMemoryKilohertz = 60;
inline constexpr int kAttributeCapabilityMinor = 61;
inline constexpr int kAttributeMultiprocessors = 63;

inline constexpr int kHostToDevice = 1;
inline constexpr int kDeviceToHost = 2;
inline constexpr int kDeviceToDevice = 3;

inline constexpr unsigned kHostMallocPortable = 1;
inline constexpr unsigned kStreamNonBlocking = 1;

/// HSA's link types, from hsa_ext_amd.h.
inline constexpr std::uint32_t kLinkPcie = 2;
inline constexpr std::uint32_t kLinkXgmi = 4;

struct Api {
  SharedLibrary library;

  Symbol<"hipInit", Status(unsigned)> init{library};
  Symbol<"hipRuntimeGetVersion", Status(int*)> runtime_version{library};
  Symbol<"hipGetErrorName", const char*(Status)> error_name{library};

  Symbol<"hipGetDeviceCount", Status(int*)> device_count{library};
  Symbol<"hipSetDevice", Status(int)> set_device{library};
  Symbol<"hipDeviceGetName", Status(char*, int, int)> device_name{library};
  Symbol<"hipDeviceGetAttribute", Status(int*, int, int)> attribute{library};
  Symbol<"hipDeviceGetPCIBusId", Status(char*, int, int)> pci_address{library};
  Symbol<"hipDeviceTotalMem", Status(std::size_t*, int)> total_memory{library};
  Symbol<"hipDeviceCanAccessPeer", Status(int*, int, int)> can_access_peer{library};
  Symbol<"hipDeviceEnablePeerAccess", Status(int, unsigned)> enable_peer_access{library};
  Symbol<"hipExtGetLinkTypeAndHopCount", Status(int, int, std::uint32_t*, std::uint32_t*)>
      link_type{library};

  Symbol<"hipMalloc", Status(void**, std::size_t)> allocate{library};
  Symbol<"hipFree", Status(void*)> free{library};
  Symbol<"hipMemGetInfo", Status(std::size_t*, std::size_t*)> memory_info{library};
  Symbol<"hipHostMalloc", Status(void**, std::size_t, unsigned)> allocate_host{library};
  Symbol<"hipHostFree", Status(void*)> free_host{library};

  Symbol<"hipMemcpyAsync", Status(void*, const void*, std::size_t, int, StreamId)> copy{library};
  Symbol<"hipMemcpyPeerAsync", Status(void*, int, const void*, int, std::size_t, StreamId)>
      copy_to_peer{library};

  Symbol<"hipModuleLoadData", Status(Module*, const void*)> load_module{library};
  Symbol<"hipModuleGetFunction", Status(Function*, Module, const char*)> function{library};
  Symbol<"hipModuleUnload", Status(Module)> unload_module{library};
  Symbol<"hipModuleLaunchKernel", Status(Function, unsigned, unsigned, unsigned, unsigned, unsigned,
                                         unsigned, unsigned, StreamId, void**, void**)>
      launch{library};

  Symbol<"hipStreamCreateWithFlags", Status(StreamId*, unsigned)> create_stream{library};
  Symbol<"hipStreamSynchronize", Status(StreamId)> wait_for_stream{library};
  Symbol<"hipStreamDestroy", Status(StreamId)> destroy_stream{library};

  Symbol<"hipEventCreate", Status(Event*)> create_event{library};
  Symbol<"hipEventRecord", Status(Event, StreamId)> record_event{library};
  Symbol<"hipEventSynchronize", Status(Event)> wait_for_event{library};
  Symbol<"hipEventDestroy", Status(Event)> destroy_event{library};
  Symbol<"hipEventElapsedTime", Status(float*, Event, Event)> elapsed_ms{library};
};

}  // namespace ikbench::platform::hip
