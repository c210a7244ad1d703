#include "harness/platform/device/cuda_api.h"

#include <cuda.h>
#include <cudaTypedefs.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "tests/platform/same_abi.h"

namespace ikbench::platform::cuda {
namespace {

static_assert(kSuccess == CUDA_SUCCESS);
static_assert(kOutOfMemory == CUDA_ERROR_OUT_OF_MEMORY);
static_assert(kStubLibrary == CUDA_ERROR_STUB_LIBRARY);
static_assert(kNoDevice == CUDA_ERROR_NO_DEVICE);
static_assert(kInvalidValue == CUDA_ERROR_INVALID_VALUE);
static_assert(kOperatingSystem == CUDA_ERROR_OPERATING_SYSTEM);
static_assert(kPeerAccessAlreadyEnabled == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
static_assert(kAttributeIntegrated == CU_DEVICE_ATTRIBUTE_INTEGRATED);
static_assert(kAttributeL2CacheSize == CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
static_assert(kAttributeHostNativeAtomics == CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED);
static_assert(kPeerNativeAtomics == CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED);
static_assert(kHostAllocPortable == CU_MEMHOSTALLOC_PORTABLE);
static_assert(kStreamNonBlocking == CU_STREAM_NON_BLOCKING);
static_assert(kEventDefault == CU_EVENT_DEFAULT);

// Headers from version 13 on no longer declare this one, except as a type.
using OldElapsedTime = decltype(Api::elapsed_ms_before_12_8);
static_assert(kSameAbi<OldElapsedTime::Signature*, PFN_cuEventElapsedTime_v2000>);
static_assert(kNoBinaryForGpu == CUDA_ERROR_NO_BINARY_FOR_GPU);
static_assert(kNoJitCompiler == CUDA_ERROR_JIT_COMPILER_NOT_FOUND);
static_assert(kPtxTooNew == CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
static_assert(kJitDisabled == CUDA_ERROR_JIT_COMPILATION_DISABLED);
static_assert(kJitErrorLog == CU_JIT_ERROR_LOG_BUFFER);
static_assert(kJitErrorLogSize == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
static_assert(kAttributeMultiprocessors == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
static_assert(kAttributeMemoryKilohertz == CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
static_assert(kAttributeMemoryBusBits == CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
static_assert(kAttributeCapabilityMajor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
static_assert(kAttributeCapabilityMinor == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);

constexpr const char* kChecked[] = {
    IKBENCH_CHECKED(init, cuInit),
    IKBENCH_CHECKED(driver_version, cuDriverGetVersion),
    IKBENCH_CHECKED(error_name, cuGetErrorName),
    IKBENCH_CHECKED(device_count, cuDeviceGetCount),
    IKBENCH_CHECKED(device, cuDeviceGet),
    IKBENCH_CHECKED(device_name, cuDeviceGetName),
    IKBENCH_CHECKED(attribute, cuDeviceGetAttribute),
    IKBENCH_CHECKED(pci_address, cuDeviceGetPCIBusId),
    IKBENCH_CHECKED(can_access_peer, cuDeviceCanAccessPeer),
    IKBENCH_CHECKED(peer_attribute, cuDeviceGetP2PAttribute),
    IKBENCH_CHECKED(total_memory, cuDeviceTotalMem),
    IKBENCH_CHECKED(retain_context, cuDevicePrimaryCtxRetain),
    IKBENCH_CHECKED(release_context, cuDevicePrimaryCtxRelease),
    IKBENCH_CHECKED(set_context, cuCtxSetCurrent),
    IKBENCH_CHECKED(enable_peer_access, cuCtxEnablePeerAccess),
    IKBENCH_CHECKED(disable_peer_access, cuCtxDisablePeerAccess),
    IKBENCH_CHECKED(allocate, cuMemAlloc),
    IKBENCH_CHECKED(free, cuMemFree),
    IKBENCH_CHECKED(allocate_host, cuMemHostAlloc),
    IKBENCH_CHECKED(free_host, cuMemFreeHost),
    IKBENCH_CHECKED(upload, cuMemcpyHtoDAsync),
    IKBENCH_CHECKED(download, cuMemcpyDtoHAsync),
    IKBENCH_CHECKED(copy, cuMemcpyDtoDAsync),
    IKBENCH_CHECKED(copy_to_peer, cuMemcpyPeerAsync),
    IKBENCH_CHECKED(memory_info, cuMemGetInfo),
    IKBENCH_CHECKED(load_module, cuModuleLoadDataEx),
    IKBENCH_CHECKED(function, cuModuleGetFunction),
    IKBENCH_CHECKED(unload_module, cuModuleUnload),
    IKBENCH_CHECKED(launch, cuLaunchKernel),
    IKBENCH_CHECKED(create_stream, cuStreamCreate),
    IKBENCH_CHECKED(wait_for_stream, cuStreamSynchronize),
    IKBENCH_CHECKED(destroy_stream, cuStreamDestroy),
    IKBENCH_CHECKED(create_event, cuEventCreate),
    IKBENCH_CHECKED(record_event, cuEventRecord),
    IKBENCH_CHECKED(wait_for_event, cuEventSynchronize),
    IKBENCH_CHECKED(destroy_event, cuEventDestroy),
    OldElapsedTime::kName.data(),
#if CUDA_VERSION >= 12080
    IKBENCH_CHECKED(elapsed_ms, cuEventElapsedTime_v2),
#endif
};
static_assert(std::size(kChecked) == kFunctionsIn<Api> - (CUDA_VERSION >= 12080 ? 0 : 1));

TEST(CudaApi, TheToolkitsStubExportsEverySymbol) {
  if (!std::filesystem::exists(CUDA_STUB)) GTEST_SKIP() << "there is no " << CUDA_STUB;
  const SharedLibrary stub({CUDA_STUB});
  for (const char* name : kChecked) EXPECT_NE(stub.find(name), nullptr) << name;
}

}  // namespace
}  // namespace ikbench::platform::cuda
