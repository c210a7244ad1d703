#include "harness/platform/device/hip_api.h"

#define __HIP_PLATFORM_AMD__
// Leaves out the templates that overload hipMalloc and hipHostMalloc.
#define __HIP_DISABLE_CPP_FUNCTIONS__
#include <gtest/gtest.h>
#include <hip/hip_runtime_api.h>
#if __has_include(<hsa/hsa_ext_amd.h>)
#include <hsa/hsa_ext_amd.h>
#endif

#include <ikbench/interface.h>

#include "tests/platform/same_abi.h"

namespace ikbench::platform::hip {
namespace {

static_assert(kSuccess == hipSuccess);
static_assert(kOutOfMemory == hipErrorOutOfMemory);
static_assert(kNoDevice == hipErrorNoDevice);
static_assert(kInvalidDevice == hipErrorInvalidDevice);
static_assert(kPeerAccessAlreadyEnabled == hipErrorPeerAccessAlreadyEnabled);
static_assert(kAttributeIntegrated == hipDeviceAttributeIntegrated);
static_assert(kAttributeL2CacheSize == hipDeviceAttributeL2CacheSize);
static_assert(kHostToDevice == hipMemcpyHostToDevice);
static_assert(kDeviceToHost == hipMemcpyDeviceToHost);
static_assert(kDeviceToDevice == hipMemcpyDeviceToDevice);
static_assert(kHostMallocPortable == hipHostMallocPortable);
static_assert(kStreamNonBlocking == hipStreamNonBlocking);
#if __has_include(<hsa/hsa_ext_amd.h>)
static_assert(kLinkPcie == HSA_AMD_LINK_INFO_TYPE_PCIE);
static_assert(kLinkXgmi == HSA_AMD_LINK_INFO_TYPE_XGMI);
#endif
static_assert(kAttributeCapabilityMajor == hipDeviceAttributeComputeCapabilityMajor);
static_assert(kAttributeCapabilityMinor == hipDeviceAttributeComputeCapabilityMinor);
static_assert(kAttributeMemoryBusBits == hipDeviceAttributeMemoryBusWidth);
static_assert(kAttributeMemoryKilohertz == hipDeviceAttributeMemoryClockRate);
static_assert(kAttributeMultiprocessors == hipDeviceAttributeMultiprocessorCount);

constexpr const char* kChecked[] = {
    IKBENCH_CHECKED(init, hipInit),
    IKBENCH_CHECKED(runtime_version, hipRuntimeGetVersion),
    IKBENCH_CHECKED(error_name, hipGetErrorName),
    IKBENCH_CHECKED(device_count, hipGetDeviceCount),
    IKBENCH_CHECKED(set_device, hipSetDevice),
    IKBENCH_CHECKED(device_name, hipDeviceGetName),
    IKBENCH_CHECKED(attribute, hipDeviceGetAttribute),
    IKBENCH_CHECKED(pci_address, hipDeviceGetPCIBusId),
    IKBENCH_CHECKED(total_memory, hipDeviceTotalMem),
    IKBENCH_CHECKED(can_access_peer, hipDeviceCanAccessPeer),
    IKBENCH_CHECKED(enable_peer_access, hipDeviceEnablePeerAccess),
    IKBENCH_CHECKED(link_type, hipExtGetLinkTypeAndHopCount),
    IKBENCH_CHECKED(allocate, hipMalloc),
    IKBENCH_CHECKED(free, hipFree),
    IKBENCH_CHECKED(allocate_host, hipHostMalloc),
    IKBENCH_CHECKED(free_host, hipHostFree),
    IKBENCH_CHECKED(copy, hipMemcpyAsync),
    IKBENCH_CHECKED(copy_to_peer, hipMemcpyPeerAsync),
    IKBENCH_CHECKED(memory_info, hipMemGetInfo),
    IKBENCH_CHECKED(load_module, hipModuleLoadData),
    IKBENCH_CHECKED(function, hipModuleGetFunction),
    IKBENCH_CHECKED(unload_module, hipModuleUnload),
    IKBENCH_CHECKED(launch, hipModuleLaunchKernel),
    IKBENCH_CHECKED(create_stream, hipStreamCreateWithFlags),
    IKBENCH_CHECKED(wait_for_stream, hipStreamSynchronize),
    IKBENCH_CHECKED(destroy_stream, hipStreamDestroy),
    IKBENCH_CHECKED(create_event, hipEventCreate),
    IKBENCH_CHECKED(record_event, hipEventRecord),
    IKBENCH_CHECKED(wait_for_event, hipEventSynchronize),
    IKBENCH_CHECKED(destroy_event, hipEventDestroy),
    IKBENCH_CHECKED(elapsed_ms, hipEventElapsedTime),
};
static_assert(std::size(kChecked) == kFunctionsIn<Api>);

TEST(HipApi, TheInstalledRuntimeExportsEverySymbol) {
  try {
    const SharedLibrary runtime({"/opt/rocm/lib/libamdhip64.so", "libamdhip64.so"});
    for (const char* name : kChecked) EXPECT_NE(runtime.find(name), nullptr) << name;
  } catch (const Skip& absence) {
    GTEST_SKIP() << absence.what();
  }
}

}  // namespace
}  // namespace ikbench::platform::hip
