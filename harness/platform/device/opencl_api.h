#pragma once

// The part of OpenCL 1.2 that we call. The tests check it against CL/cl.h.

#include <cstddef>
#include <cstdint>

#include "harness/platform/device/shared_library.h"

namespace ikbench::platform::opencl {

using Status = std::int32_t;
using Uint = std::uint32_t;
using Flags = std::uint64_t;
using Size = std::size_t;
using Platform = void*;
using DeviceId = void*;
using Context = void*;
using Queue = void*;
using Memory = void*;
using Event = void*;
using Program = void*;
using Kernel = void*;
using BuildCallback = void (*)(Program, void*);
using ErrorCallback = void (*)(const char*, const void*, Size, void*);

inline constexpr Status kSuccess = 0;
inline constexpr Status kDeviceNotFound = -1;
inline constexpr Status kNoCompiler = -3;
inline constexpr Status kAllocationFailure = -4;
inline constexpr Status kOutOfResources = -5;
inline constexpr Status kOutOfHostMemory = -6;
inline constexpr Status kMapFailure = -12;
inline constexpr Status kInvalidBufferSize = -61;
inline constexpr Status kPlatformNotFound = -1001;

inline constexpr Flags kTypeCpu = 1 << 1;
inline constexpr Flags kTypeGpu = 1 << 2;

inline constexpr Uint kDeviceComputeUnits = 0x1002;
inline constexpr Uint kDeviceLargestBuffer = 0x1010;
inline constexpr Uint kDeviceCacheSize = 0x101E;
inline constexpr Uint kDeviceMemorySize = 0x101F;
inline constexpr Uint kDeviceName = 0x102B;
inline constexpr Uint kDriverVersion = 0x102D;
inline constexpr Uint kDeviceUnifiedMemory = 0x1035;
inline constexpr Uint kDevicePciAddress = 0x410F;
inline constexpr Uint kDeviceAmdTopology = 0x4037;
inline constexpr Uint kAmdTopologyPcie = 1;
inline constexpr Uint kBuildLog = 0x1183;
inline constexpr Uint kProfilingStart = 0x1282;
inline constexpr Uint kProfilingEnd = 0x1283;

inline constexpr std::intptr_t kContextPlatform = 0x1084;
inline constexpr Flags kQueueProfiling = 1 << 1;
inline constexpr Flags kMemoryReadWrite = 1 << 0;
inline constexpr Flags kMemoryOnHost = 1 << 4;
inline constexpr Flags kMapRead = 1 << 0;
inline constexpr Flags kMapWrite = 1 << 1;
inline constexpr Uint kNonBlocking = 0;
inline constexpr Uint kBlocking = 1;

/// From the extension cl_khr_pci_bus_info.
struct PciAddress {
  Uint domain;
  Uint bus;
  Uint device;
  Uint function;
};

/// From cl_amd_device_attribute_query, which AMD's driver has in place of that. It has no domain.
struct AmdTopology {
  Uint type;
  std::uint8_t unused[17];
  std::uint8_t bus;
  std::uint8_t device;
  std::uint8_t function;
};

struct Api {
  SharedLibrary library;

  Symbol<"clGetPlatformIDs", Status(Uint, Platform*, Uint*)> platforms{library};
  Symbol<"clGetDeviceIDs", Status(Platform, Flags, Uint, DeviceId*, Uint*)> devices{library};
  Symbol<"clGetDeviceInfo", Status(DeviceId, Uint, Size, void*, Size*)> device_info{library};

  Symbol<"clCreateContext",
         Context(const std::intptr_t*, Uint, const DeviceId*, ErrorCallback, void*, Status*)>
      create_context{library};
  Symbol<"clReleaseContext", Status(Context)> release_context{library};

  Symbol<"clCreateCommandQueue", Queue(Context, DeviceId, Flags, Status*)> create_queue{library};
  Symbol<"clFlush", Status(Queue)> flush{library};
  Symbol<"clFinish", Status(Queue)> finish{library};
  Symbol<"clReleaseCommandQueue", Status(Queue)> release_queue{library};

  Symbol<"clCreateBuffer", Memory(Context, Flags, Size, void*, Status*)> create_buffer{library};
  Symbol<"clReleaseMemObject", Status(Memory)> release_buffer{library};
  Symbol<"clEnqueueMapBuffer",
         void*(Queue, Memory, Uint, Flags, Size, Size, Uint, const Event*, Event*, Status*)>
      map{library};
  Symbol<"clEnqueueUnmapMemObject", Status(Queue, Memory, void*, Uint, const Event*, Event*)> unmap{
      library};

  Symbol<"clEnqueueWriteBuffer",
         Status(Queue, Memory, Uint, Size, Size, const void*, Uint, const Event*, Event*)>
      upload{library};
  Symbol<"clEnqueueReadBuffer",
         Status(Queue, Memory, Uint, Size, Size, void*, Uint, const Event*, Event*)>
      download{library};
  Symbol<"clEnqueueCopyBuffer",
         Status(Queue, Memory, Memory, Size, Size, Size, Uint, const Event*, Event*)>
      copy{library};

  Symbol<"clCreateProgramWithSource", Program(Context, Uint, const char**, const Size*, Status*)>
      create_program{library};
  Symbol<"clBuildProgram",
         Status(Program, Uint, const DeviceId*, const char*, BuildCallback, void*)>
      build{library};
  Symbol<"clGetProgramBuildInfo", Status(Program, DeviceId, Uint, Size, void*, Size*)> build_info{
      library};
  Symbol<"clReleaseProgram", Status(Program)> release_program{library};
  Symbol<"clCreateKernel", Kernel(Program, const char*, Status*)> create_kernel{library};
  Symbol<"clSetKernelArg", Status(Kernel, Uint, Size, const void*)> set_argument{library};
  Symbol<"clReleaseKernel", Status(Kernel)> release_kernel{library};
  Symbol<"clEnqueueNDRangeKernel", Status(Queue, Kernel, Uint, const Size*, const Size*,
                                          const Size*, Uint, const Event*, Event*)>
      launch{library};

  Symbol<"clWaitForEvents", Status(Uint, const Event*)> wait_for_events{library};
  Symbol<"clGetEventProfilingInfo", Status(Event, Uint, Size, void*, Size*)> event_time{library};
  Symbol<"clReleaseEvent", Status(Event)> release_event{library};
};

}  // namespace ikbench::platform::opencl
