// A fake libze_loader.so.1, built on the real header. Its timer has 32 bits, and wraps a moment
// after the first copy starts.

#include <level_zero/ze_api.h>

#include <cmath>

#include "tests/fake_drivers/stream.h"

using namespace fake;

namespace {

constexpr double kTicksPerSecond = 19.2e6;
constexpr int kBadArgument = ZE_RESULT_ERROR_INVALID_ARGUMENT;
constexpr int kBadHandle = ZE_RESULT_ERROR_INVALID_NULL_HANDLE;

struct Event {
  Mark start;
  Mark end;
};

bool started = false;
Handles<int> contexts(kBadHandle);
Handles<std::uint32_t> pools(kBadHandle);
Handles<Event> events(kBadHandle);
Handles<std::shared_ptr<Stream>> lists(kBadHandle);

template <typename Body>
ze_result_t result_of(const Body& body) {
  if (!started) return ZE_RESULT_ERROR_UNINITIALIZED;
  const int status = status_of(body);
  if (status == kOutOfMemory) return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
  if (status == kInvalidValue) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  return status > 0 && status < 1000 ? ZE_RESULT_ERROR_DEVICE_LOST
                                     : static_cast<ze_result_t>(status);
}

Gpu& gpu_of(ze_device_handle_t device) {
  return *reinterpret_cast<Gpu*>(device);
}

template <typename Handle>
void give(Handle* out, void* handle) {
  *out = static_cast<Handle>(handle);
}

Region region_at(const void* address, std::size_t size) {
  return find_region(address, size).gpu != nullptr ? device_region(address, size)
                                                   : host_region(address, size);
}

/// An event that was not reset keeps its first signal.
void signal(ze_event_handle_t event, const Mark& start, Stream& stream) {
  if (event != nullptr && events.at(event).end.stream == nullptr)
    events.at(event) = {start, stream.mark()};
}

std::uint64_t ticks_at(const Mark& mark) {
  return static_cast<std::uint64_t>(std::llround(mark.time * kTicksPerSecond) - 20'000) &
         0xffffffff;
}

}  // namespace

ze_result_t zeInit(ze_init_flags_t /*flags*/) {
  if (machine().init_status != 0) return static_cast<ze_result_t>(machine().init_status);
  started = !machine().gpus.empty();
  return result_of([] {});
}

ze_result_t zeDriverGet(std::uint32_t* pCount, ze_driver_handle_t* phDrivers) {
  return result_of([&] {
    if (phDrivers != nullptr) give(phDrivers, &machine());
    *pCount = 1;
  });
}

ze_result_t zeDriverGetProperties(ze_driver_handle_t /*hDriver*/,
                                  ze_driver_properties_t* pDriverProperties) {
  return result_of([&] {
    require(pDriverProperties->stype == ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES, kBadArgument);
    pDriverProperties->driverVersion = 17;
  });
}

ze_result_t zeDeviceGet(ze_driver_handle_t /*hDriver*/, std::uint32_t* pCount,
                        ze_device_handle_t* phDevices) {
  return result_of([&] {
    for (std::uint32_t i = 0; phDevices != nullptr && i < *pCount; ++i)
      give(&phDevices[i], &machine().gpus.at(i));
    *pCount = static_cast<std::uint32_t>(machine().gpus.size());
  });
}

ze_result_t zeDeviceGetProperties(ze_device_handle_t hDevice,
                                  ze_device_properties_t* pDeviceProperties) {
  return result_of([&] {
    const Gpu& gpu = gpu_of(hDevice);
    ze_device_properties_t& out = *pDeviceProperties;
    out.type = ZE_DEVICE_TYPE_GPU;
    out.flags = gpu.attachment == "integrated" ? ZE_DEVICE_PROPERTY_FLAG_INTEGRATED : 0;
    out.maxMemAllocSize = static_cast<std::uint64_t>(gpu.memory / 4);
    out.timerResolution = static_cast<std::uint64_t>(
        out.stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2 ? kTicksPerSecond
                                                             : 1e9 / kTicksPerSecond);
    out.timestampValidBits = 36;
    out.kernelTimestampValidBits = 32;
    give_text(gpu.name(), out.name, sizeof out.name);
  });
}

ze_result_t zeDeviceGetMemoryProperties(ze_device_handle_t hDevice, std::uint32_t* pCount,
                                        ze_device_memory_properties_t* pMemProperties) {
  return result_of([&] {
    if (pMemProperties != nullptr)
      pMemProperties->totalSize = static_cast<std::uint64_t>(gpu_of(hDevice).memory);
    *pCount = 1;
  });
}

/// The first group computes and copies, and the second only copies.
ze_result_t zeDeviceGetCommandQueueGroupProperties(
    ze_device_handle_t /*hDevice*/, std::uint32_t* pCount,
    ze_command_queue_group_properties_t* pCommandQueueGroupProperties) {
  return result_of([&] {
    for (std::uint32_t i = 0; pCommandQueueGroupProperties != nullptr && i < *pCount; ++i) {
      pCommandQueueGroupProperties[i].flags =
          ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY |
          (i == 0 ? ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE : 0);
      pCommandQueueGroupProperties[i].numQueues = 2;
    }
    *pCount = 2;
  });
}

ze_result_t zeDevicePciGetPropertiesExt(ze_device_handle_t hDevice,
                                        ze_pci_ext_properties_t* pPciProperties) {
  return result_of([&] {
    const auto field = [&](std::size_t at) {
      return static_cast<std::uint32_t>(
          std::stoul(gpu_of(hDevice).address.substr(at), nullptr, 16));
    };
    pPciProperties->address = {field(0), field(5), field(8), field(11)};
  });
}

ze_result_t zeContextCreate(ze_driver_handle_t /*hDriver*/, const ze_context_desc_t* /*desc*/,
                            ze_context_handle_t* phContext) {
  return result_of([&] { give(phContext, contexts.add(0)); });
}

ze_result_t zeContextDestroy(ze_context_handle_t hContext) {
  return result_of([&] { contexts.remove(hContext); });
}

ze_result_t zeMemAllocDevice(ze_context_handle_t hContext,
                             const ze_device_mem_alloc_desc_t* /*device_desc*/, std::size_t size,
                             std::size_t /*alignment*/, ze_device_handle_t hDevice, void** pptr) {
  return result_of([&] {
    contexts.at(hContext);
    require(static_cast<double>(size) <= gpu_of(hDevice).memory / 4,
            ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
    *pptr = allocate_on(gpu_of(hDevice), size);
  });
}

ze_result_t zeMemAllocHost(ze_context_handle_t hContext,
                           const ze_host_mem_alloc_desc_t* /*host_desc*/, std::size_t size,
                           std::size_t /*alignment*/, void** pptr) {
  return result_of([&] {
    contexts.at(hContext);
    *pptr = allocate_pinned(size);
  });
}

ze_result_t zeMemFree(ze_context_handle_t /*hContext*/, void* ptr) {
  return result_of(
      [&] { (find_region(ptr, 0).gpu != nullptr ? free_on_device : free_pinned)(ptr); });
}

ze_result_t zeCommandListCreateImmediate(ze_context_handle_t /*hContext*/,
                                         ze_device_handle_t hDevice,
                                         const ze_command_queue_desc_t* altdesc,
                                         ze_command_list_handle_t* phCommandList) {
  return result_of([&] {
    require(altdesc->ordinal == 1 && altdesc->index < 2, kBadArgument);
    give(phCommandList, lists.add(std::make_shared<Stream>(gpu_of(hDevice))));
  });
}

ze_result_t zeCommandListAppendMemoryCopy(ze_command_list_handle_t hCommandList, void* dstptr,
                                          const void* srcptr, std::size_t size,
                                          ze_event_handle_t hSignalEvent,
                                          std::uint32_t /*numWaitEvents*/,
                                          ze_event_handle_t* /*phWaitEvents*/) {
  return result_of([&] {
    Stream& stream = *lists.at(hCommandList);
    const Mark start = stream.mark();
    stream.copy(region_at(dstptr, size), region_at(srcptr, size), size);
    signal(hSignalEvent, start, stream);
  });
}

ze_result_t zeCommandListAppendBarrier(ze_command_list_handle_t hCommandList,
                                       ze_event_handle_t hSignalEvent,
                                       std::uint32_t /*numWaitEvents*/,
                                       ze_event_handle_t* /*phWaitEvents*/) {
  return result_of(
      [&] { signal(hSignalEvent, lists.at(hCommandList)->mark(), *lists.at(hCommandList)); });
}

ze_result_t zeCommandListDestroy(ze_command_list_handle_t hCommandList) {
  return result_of([&] { lists.remove(hCommandList); });
}

ze_result_t zeEventPoolCreate(ze_context_handle_t /*hContext*/, const ze_event_pool_desc_t* desc,
                              std::uint32_t /*numDevices*/, ze_device_handle_t* /*phDevices*/,
                              ze_event_pool_handle_t* phEventPool) {
  return result_of([&] {
    require(desc->flags == (ZE_EVENT_POOL_FLAG_HOST_VISIBLE | ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP),
            kBadArgument);
    give(phEventPool, pools.add(desc->count));
  });
}

ze_result_t zeEventPoolDestroy(ze_event_pool_handle_t hEventPool) {
  return result_of([&] { pools.remove(hEventPool); });
}

ze_result_t zeEventCreate(ze_event_pool_handle_t hEventPool, const ze_event_desc_t* desc,
                          ze_event_handle_t* phEvent) {
  return result_of([&] {
    require(desc->index < pools.at(hEventPool), kBadArgument);
    give(phEvent, events.add({}));
  });
}

/// The real one would wait for ever on an event that no command signals.
ze_result_t zeEventHostSynchronize(ze_event_handle_t hEvent, std::uint64_t /*timeout*/) {
  return result_of([&] {
    require(events.at(hEvent).end.stream != nullptr, kBadArgument);
    events.at(hEvent).end.wait();
  });
}

ze_result_t zeEventHostReset(ze_event_handle_t hEvent) {
  return result_of([&] {
    Event& event = events.at(hEvent);
    require(event.end.stream == nullptr || event.end.reached(), kBadArgument);
    event = {};
  });
}

ze_result_t zeEventQueryKernelTimestamp(ze_event_handle_t hEvent,
                                        ze_kernel_timestamp_result_t* dstptr) {
  return result_of([&] {
    const Event& event = events.at(hEvent);
    require(event.end.stream != nullptr && event.end.reached(), kBadArgument);
    *dstptr = {.global = {ticks_at(event.start), ticks_at(event.end)}};
  });
}

ze_result_t zeEventDestroy(ze_event_handle_t hEvent) {
  return result_of([&] { events.remove(hEvent); });
}
