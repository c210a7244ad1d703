#include "harness/platform/device/level_zero_api.h"

#include <gtest/gtest.h>
#include <level_zero/ze_api.h>

#include "tests/platform/same_abi.h"

namespace ikbench::platform::level_zero {
namespace {

template <typename Ours, typename Theirs, int Type>
constexpr bool kIs = sizeof(Ours) == sizeof(Theirs) && Ours().stype == Type;

static_assert(kSuccess == ZE_RESULT_SUCCESS && kDeviceLost == ZE_RESULT_ERROR_DEVICE_LOST);
static_assert(kOutOfHostMemory == ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY);
static_assert(kOutOfDeviceMemory == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
static_assert(kUninitialized == ZE_RESULT_ERROR_UNINITIALIZED);
static_assert(kUnsupportedSize == ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
static_assert(kInitGpuOnly == ZE_INIT_FLAG_GPU_ONLY && kTypeGpu == ZE_DEVICE_TYPE_GPU);
static_assert(kDeviceIntegrated == ZE_DEVICE_PROPERTY_FLAG_INTEGRATED);
static_assert(kGroupComputes == ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE);
static_assert(kGroupCopies == ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY);
static_assert(QueueDescription().mode == ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
static_assert(PoolDescription().flags ==
              (ZE_EVENT_POOL_FLAG_HOST_VISIBLE | ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP));
static_assert(EventDescription().signal == ZE_EVENT_SCOPE_FLAG_HOST);

static_assert(kIs<DriverProperties, ze_driver_properties_t, ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES>);
static_assert(offsetof(DriverProperties, version) ==
              offsetof(ze_driver_properties_t, driverVersion));
static_assert(
    kIs<DeviceProperties, ze_device_properties_t, ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2>);
static_assert(offsetof(DeviceProperties, type) == offsetof(ze_device_properties_t, type));
static_assert(offsetof(DeviceProperties, flags) == offsetof(ze_device_properties_t, flags));
static_assert(offsetof(DeviceProperties, largest_buffer) ==
              offsetof(ze_device_properties_t, maxMemAllocSize));
static_assert(offsetof(DeviceProperties, ticks_per_second) ==
              offsetof(ze_device_properties_t, timerResolution));
static_assert(offsetof(DeviceProperties, timestamp_bits) ==
              offsetof(ze_device_properties_t, kernelTimestampValidBits));
static_assert(offsetof(DeviceProperties, name) == offsetof(ze_device_properties_t, name));
static_assert(kIs<MemoryProperties, ze_device_memory_properties_t,
                  ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES>);
static_assert(offsetof(MemoryProperties, size) ==
              offsetof(ze_device_memory_properties_t, totalSize));
static_assert(kIs<QueueGroup, ze_command_queue_group_properties_t,
                  ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES>);
static_assert(offsetof(QueueGroup, flags) == offsetof(ze_command_queue_group_properties_t, flags));
static_assert(offsetof(QueueGroup, queues) ==
              offsetof(ze_command_queue_group_properties_t, numQueues));
static_assert(kIs<PciProperties, ze_pci_ext_properties_t, ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES>);
static_assert(offsetof(PciProperties, domain) == offsetof(ze_pci_ext_properties_t, address.domain));
static_assert(offsetof(PciProperties, function) ==
              offsetof(ze_pci_ext_properties_t, address.function));
static_assert(kIs<ContextDescription, ze_context_desc_t, ZE_STRUCTURE_TYPE_CONTEXT_DESC>);
static_assert(kIs<QueueDescription, ze_command_queue_desc_t, ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC>);
static_assert(offsetof(QueueDescription, group) == offsetof(ze_command_queue_desc_t, ordinal));
static_assert(offsetof(QueueDescription, index) == offsetof(ze_command_queue_desc_t, index));
static_assert(offsetof(QueueDescription, mode) == offsetof(ze_command_queue_desc_t, mode));
static_assert(kIs<PoolDescription, ze_event_pool_desc_t, ZE_STRUCTURE_TYPE_EVENT_POOL_DESC>);
static_assert(offsetof(PoolDescription, flags) == offsetof(ze_event_pool_desc_t, flags));
static_assert(offsetof(PoolDescription, count) == offsetof(ze_event_pool_desc_t, count));
static_assert(kIs<EventDescription, ze_event_desc_t, ZE_STRUCTURE_TYPE_EVENT_DESC>);
static_assert(offsetof(EventDescription, index) == offsetof(ze_event_desc_t, index));
static_assert(offsetof(EventDescription, signal) == offsetof(ze_event_desc_t, signal));
static_assert(kIs<DeviceMemoryDescription, ze_device_mem_alloc_desc_t,
                  ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC>);
static_assert(
    kIs<HostMemoryDescription, ze_host_mem_alloc_desc_t, ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC>);
static_assert(sizeof(Timestamps) == sizeof(ze_kernel_timestamp_result_t));
static_assert(offsetof(Timestamps, end) ==
              offsetof(ze_kernel_timestamp_result_t, global.kernelEnd));

constexpr const char* kChecked[] = {
    IKBENCH_CHECKED(init, zeInit),
    IKBENCH_CHECKED(drivers, zeDriverGet),
    IKBENCH_CHECKED(driver_properties, zeDriverGetProperties),
    IKBENCH_CHECKED(devices, zeDeviceGet),
    IKBENCH_CHECKED(properties, zeDeviceGetProperties),
    IKBENCH_CHECKED(memories, zeDeviceGetMemoryProperties),
    IKBENCH_CHECKED(queue_groups, zeDeviceGetCommandQueueGroupProperties),
    IKBENCH_CHECKED(pci, zeDevicePciGetPropertiesExt),
    IKBENCH_CHECKED(create_context, zeContextCreate),
    IKBENCH_CHECKED(destroy_context, zeContextDestroy),
    IKBENCH_CHECKED(allocate, zeMemAllocDevice),
    IKBENCH_CHECKED(allocate_host, zeMemAllocHost),
    IKBENCH_CHECKED(free, zeMemFree),
    IKBENCH_CHECKED(create_list, zeCommandListCreateImmediate),
    IKBENCH_CHECKED(copy, zeCommandListAppendMemoryCopy),
    IKBENCH_CHECKED(barrier, zeCommandListAppendBarrier),
    IKBENCH_CHECKED(destroy_list, zeCommandListDestroy),
    IKBENCH_CHECKED(create_pool, zeEventPoolCreate),
    IKBENCH_CHECKED(destroy_pool, zeEventPoolDestroy),
    IKBENCH_CHECKED(create_event, zeEventCreate),
    IKBENCH_CHECKED(wait_for_event, zeEventHostSynchronize),
    IKBENCH_CHECKED(reset_event, zeEventHostReset),
    IKBENCH_CHECKED(timestamps, zeEventQueryKernelTimestamp),
    IKBENCH_CHECKED(destroy_event, zeEventDestroy),
};
static_assert(std::size(kChecked) == kFunctionsIn<Api>);

TEST(LevelZeroApi, TheInstalledLoaderExportsEverySymbol) {
  const SharedLibrary loader({"libze_loader.so.1"});
  for (const char* name : kChecked) EXPECT_NE(loader.find(name), nullptr) << name;
}

}  // namespace
}  // namespace ikbench::platform::level_zero
