#pragma once

// The part of the CUDA driver API that we call. The tests check it against cuda.h.

#include <cstddef>

#include "harness/platform/device/shared_library.h"

namespace ikbench::platform::cuda {

using Status = int;
using Ordinal = int;
using Address = unsigned long long;
using Context = void*;
using StreamId = void*;
using Event = void*;
using Module = void*;
using Function = void*;

inline constexpr Status kSuccess = 0;
inline constexpr Status kInvalidValue = 1;
inline constexpr Status kOutOfMemory = 2;
inline constexpr Status kStubLibrary = 34;
inline constexpr Status kNoDevice = 100;
inline constexpr Status kNoBinaryForGpu = 209;
inline constexpr Status kNoJitCompiler = 221;
inline constexpr Status kPtxTooNew = 222;
inline constexpr Status kJitDisabled = 223;
inline constexpr Status kOperatingSystem = 304;
inline constexpr Status kPeerAccessAlreadyEnabled = 704;

inline constexpr int kAttributeMultiprocessors = 16;
inline constexpr int kAttributeIntegrated = 18;
inline constexpr int kAttributeMemoryKilohertz = 36;
inline constexpr int kAttributeMemoryBusBits = 37;
inline constexpr int kAttributeCapabilityMajor = 75;
inline constexpr int kAttributeCapabilityMinor = 76;
inline constexpr int kAttributeL2CacheSize = 38;
inline constexpr int kAttributeHostNativeAtomics = 86;

inline constexpr int kJitErrorLog = 5;
inline constexpr int kJitErrorLogSize = 6;

inline constexpr int kPeerNativeAtomics = 3;

inline constexpr unsigned kHostAllocPortable = 1;
inline constexpr unsigned kStreamNonBlocking = 1;
inline constexpr unsigned kEventDefault = 0;

/// The `_v2` names matter: the bare ones still resolve, to functions that take 32-bit sizes.
struct Api {
  SharedLibrary library;

  Symbol<"cuInit", Status(unsigned)> init{library};
  Symbol<"cuDriverGetVersion", Status(int*)> driver_version{library};
  Symbol<"cuGetErrorName", Status(Status, const char**)> error_name{library};

  Symbol<"cuDeviceGetCount", Status(int*)> device_count{library};
  Symbol<"cuDeviceGet", Status(Ordinal*, int)> device{library};
  Symbol<"cuDeviceGetName", Status(char*, int, Ordinal)> device_name{library};
  Symbol<"cuDeviceGetAttribute", Status(int*, int, Ordinal)> attribute{library};
  Symbol<"cuDeviceGetPCIBusId", Status(char*, int, Ordinal)> pci_address{library};
  Symbol<"cuDeviceCanAccessPeer", Status(int*, Ordinal, Ordinal)> can_access_peer{library};
  Symbol<"cuDeviceGetP2PAttribute", Status(int*, int, Ordinal, Ordinal)> peer_attribute{library};
  Symbol<"cuDeviceTotalMem_v2", Status(std::size_t*, Ordinal)> total_memory{library};

  Symbol<"cuDevicePrimaryCtxRetain", Status(Context*, Ordinal)> retain_context{library};
  Symbol<"cuDevicePrimaryCtxRelease_v2", Status(Ordinal)> release_context{library};
  Symbol<"cuCtxSetCurrent", Status(Context)> set_context{library};
  Symbol<"cuCtxEnablePeerAccess", Status(Context, unsigned)> enable_peer_access{library};
  Symbol<"cuCtxDisablePeerAccess", Status(Context)> disable_peer_access{library};

  Symbol<"cuMemAlloc_v2", Status(Address*, std::size_t)> allocate{library};
  Symbol<"cuMemFree_v2", Status(Address)> free{library};
  Symbol<"cuMemGetInfo_v2", Status(std::size_t*, std::size_t*)> memory_info{library};
  Symbol<"cuMemHostAlloc", Status(void**, std::size_t, unsigned)> allocate_host{library};
  Symbol<"cuMemFreeHost", Status(void*)> free_host{library};

  Symbol<"cuMemcpyHtoDAsync_v2", Status(Address, const void*, std::size_t, StreamId)> upload{
      library};
  Symbol<"cuMemcpyDtoHAsync_v2", Status(void*, Address, std::size_t, StreamId)> download{library};
  Symbol<"cuMemcpyDtoDAsync_v2", Status(Address, Address, std::size_t, StreamId)> copy{library};
  Symbol<"cuMemcpyPeerAsync", Status(Address, Context, Address, Context, std::size_t, StreamId)>
      copy_to_peer{library};

  Symbol<"cuModuleLoadDataEx", Status(Module*, const void*, unsigned, int*, void**)> load_module{
      library};
  Symbol<"cuModuleGetFunction", Status(Function*, Module, const char*)> function{library};
  Symbol<"cuModuleUnload", Status(Module)> unload_module{library};
  Symbol<"cuLaunchKernel", Status(Function, unsigned, unsigned, unsigned, unsigned, unsigned,
                                  unsigned, unsigned, StreamId, void**, void**)>
      launch{library};

  Symbol<"cuStreamCreate", Status(StreamId*, unsigned)> create_stream{library};
  Symbol<"cuStreamSynchronize", Status(StreamId)> wait_for_stream{library};
  Symbol<"cuStreamDestroy_v2", Status(StreamId)> destroy_stream{library};

  Symbol<"cuEventCreate", Status(Event*, unsigned)> create_event{library};
  Symbol<"cuEventRecord", Status(Event, StreamId)> record_event{library};
  Symbol<"cuEventSynchronize", Status(Event)> wait_for_event{library};
  Symbol<"cuEventDestroy_v2", Status(Event)> destroy_event{library};
  /// From driver 12.8 on.
  Symbol<"cuEventElapsedTime_v2", Status(float*, Event, Event)> elapsed_ms{library};
  Symbol<"cuEventElapsedTime", Status(float*, Event, Event)> elapsed_ms_before_12_8{library};
};

}  // namespace ikbench::platform::cuda
