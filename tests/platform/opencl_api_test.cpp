#include "harness/platform/device/opencl_api.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include "tests/platform/same_abi.h"

namespace ikbench::platform::opencl {
namespace {

static_assert(kSuccess == CL_SUCCESS);
static_assert(kDeviceNotFound == CL_DEVICE_NOT_FOUND);
static_assert(kAllocationFailure == CL_MEM_OBJECT_ALLOCATION_FAILURE);
static_assert(kOutOfResources == CL_OUT_OF_RESOURCES);
static_assert(kOutOfHostMemory == CL_OUT_OF_HOST_MEMORY);
static_assert(kMapFailure == CL_MAP_FAILURE);
static_assert(kInvalidBufferSize == CL_INVALID_BUFFER_SIZE);
static_assert(kPlatformNotFound == CL_PLATFORM_NOT_FOUND_KHR);
static_assert(kTypeCpu == CL_DEVICE_TYPE_CPU);
static_assert(kTypeGpu == CL_DEVICE_TYPE_GPU);
static_assert(kDeviceLargestBuffer == CL_DEVICE_MAX_MEM_ALLOC_SIZE);
static_assert(kDeviceCacheSize == CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
static_assert(kDeviceName == CL_DEVICE_NAME);
static_assert(kDriverVersion == CL_DRIVER_VERSION);
static_assert(kDeviceUnifiedMemory == CL_DEVICE_HOST_UNIFIED_MEMORY);
static_assert(kDevicePciAddress == CL_DEVICE_PCI_BUS_INFO_KHR);
static_assert(kProfilingStart == CL_PROFILING_COMMAND_START);
static_assert(kProfilingEnd == CL_PROFILING_COMMAND_END);
static_assert(kContextPlatform == CL_CONTEXT_PLATFORM);
static_assert(kQueueProfiling == CL_QUEUE_PROFILING_ENABLE);
static_assert(kMemoryReadWrite == CL_MEM_READ_WRITE);
static_assert(kMemoryOnHost == CL_MEM_ALLOC_HOST_PTR);
static_assert(kMapRead == CL_MAP_READ);
static_assert(kMapWrite == CL_MAP_WRITE);
static_assert(kNonBlocking == CL_NON_BLOCKING);
static_assert(kBlocking == CL_BLOCKING);

using TheirAddress = cl_device_pci_bus_info_khr;
static_assert(sizeof(PciAddress) == sizeof(TheirAddress));
static_assert(offsetof(PciAddress, domain) == offsetof(TheirAddress, pci_domain));
static_assert(offsetof(PciAddress, bus) == offsetof(TheirAddress, pci_bus));
static_assert(offsetof(PciAddress, device) == offsetof(TheirAddress, pci_device));
static_assert(offsetof(PciAddress, function) == offsetof(TheirAddress, pci_function));

// Older headers lack AMD's struct.
#ifdef CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD
static_assert(kDeviceAmdTopology == CL_DEVICE_TOPOLOGY_AMD);
static_assert(kAmdTopologyPcie == CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD);
static_assert(sizeof(AmdTopology) == sizeof(cl_device_topology_amd));
static_assert(offsetof(AmdTopology, bus) == offsetof(cl_device_topology_amd, pcie.bus));
#endif
static_assert(kNoCompiler == CL_COMPILER_NOT_AVAILABLE);
static_assert(kDeviceComputeUnits == CL_DEVICE_MAX_COMPUTE_UNITS);
static_assert(kDeviceMemorySize == CL_DEVICE_GLOBAL_MEM_SIZE);
static_assert(kBuildLog == CL_PROGRAM_BUILD_LOG);

constexpr const char* kChecked[] = {
    IKBENCH_CHECKED(platforms, clGetPlatformIDs),
    IKBENCH_CHECKED(devices, clGetDeviceIDs),
    IKBENCH_CHECKED(device_info, clGetDeviceInfo),
    IKBENCH_CHECKED(create_context, clCreateContext),
    IKBENCH_CHECKED(release_context, clReleaseContext),
    IKBENCH_CHECKED(create_queue, clCreateCommandQueue),
    IKBENCH_CHECKED(flush, clFlush),
    IKBENCH_CHECKED(finish, clFinish),
    IKBENCH_CHECKED(release_queue, clReleaseCommandQueue),
    IKBENCH_CHECKED(create_buffer, clCreateBuffer),
    IKBENCH_CHECKED(release_buffer, clReleaseMemObject),
    IKBENCH_CHECKED(map, clEnqueueMapBuffer),
    IKBENCH_CHECKED(unmap, clEnqueueUnmapMemObject),
    IKBENCH_CHECKED(upload, clEnqueueWriteBuffer),
    IKBENCH_CHECKED(download, clEnqueueReadBuffer),
    IKBENCH_CHECKED(copy, clEnqueueCopyBuffer),
    IKBENCH_CHECKED(create_program, clCreateProgramWithSource),
    IKBENCH_CHECKED(build, clBuildProgram),
    IKBENCH_CHECKED(build_info, clGetProgramBuildInfo),
    IKBENCH_CHECKED(release_program, clReleaseProgram),
    IKBENCH_CHECKED(create_kernel, clCreateKernel),
    IKBENCH_CHECKED(set_argument, clSetKernelArg),
    IKBENCH_CHECKED(release_kernel, clReleaseKernel),
    IKBENCH_CHECKED(launch, clEnqueueNDRangeKernel),
    IKBENCH_CHECKED(wait_for_events, clWaitForEvents),
    IKBENCH_CHECKED(event_time, clGetEventProfilingInfo),
    IKBENCH_CHECKED(release_event, clReleaseEvent),
};
static_assert(std::size(kChecked) == kFunctionsIn<Api>);

}  // namespace
}  // namespace ikbench::platform::opencl
