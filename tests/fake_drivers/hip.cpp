// A fake libamdhip64. With FAKE_OLD_DRIVER it cannot say what joins two devices.

#include <vector>

#include "tests/fake_drivers/handles.h"
#include "tests/fake_drivers/ptx.h"
#include "tests/fake_drivers/stream.h"

using namespace fake;

namespace {

constexpr int kInvalidCopyDirection = 21;

struct Event {
  Gpu* gpu;
  Mark mark;
};

std::atomic<bool> started = false;
thread_local int current = 0;
auto& streams = driver_streams();
Handles<Event> events;
/// Each belongs to the device that was current when it was loaded.
Handles<Gpu*> modules;
Handles<std::pair<Gpu*, const Kernel*>> functions;

/// A device as HIP shows it.
struct Partition {
  Gpu* gpu;
  int number;
};

const std::vector<Partition>& partitions() {
  static const std::vector<Partition> all = [] {
    std::vector<Partition> listed;
    for (Gpu& gpu : machine().gpus) {
      for (int number = 0; gpu.unlisted == 0 && number < static_cast<int>(gpu.partitions); ++number)
        listed.push_back({&gpu, number});
    }
    return listed;
  }();
  return all;
}

const Partition& partition_at(int index) {
  require(index >= 0 && index < std::ssize(partitions()), kInvalidDevice);
  return partitions()[static_cast<std::size_t>(index)];
}

Gpu& gpu_at(int index) {
  return *partition_at(index).gpu;
}

/// Some releases do not start themselves on first use, so this one never does.
template <typename Body>
int after_init(const Body& body) {
  return started ? status_of(body) : kNotInitialized;
}

}  // namespace

extern "C" {

int hipInit(unsigned flags) {
  return status_of([&] {
    const auto status = static_cast<int>(machine().init_status);
    require(status == kSuccess, status);
    require(flags == 0, kInvalidValue);
    require(!partitions().empty(), kInvalidDevice);
    started = true;
  });
}

int hipRuntimeGetVersion(int* version) {
  *version = 70'051'831;
  return kSuccess;
}

const char* hipGetErrorName(int status) {
  return status == kOutOfMemory ? "hipErrorOutOfMemory" : "hipErrorUnknown";
}

int hipGetDeviceCount(int* count) {
  *count = static_cast<int>(partitions().size());
  return *count > 0 ? kSuccess : kNoDevice;
}

int hipSetDevice(int device) {
  return after_init([&] {
    gpu_at(device);
    current = device;
  });
}

int hipDeviceGetName(char* name, int room, int device) {
  return after_init([&] { give_text(gpu_at(device).name(), name, room); });
}

int hipDeviceGetPCIBusId(char* address, int room, int device) {
  return after_init([&] {
    std::string own = gpu_at(device).address;
    own.back() = static_cast<char>(own.back() + partition_at(device).number);
    give_text(own, address, room);
  });
}

int hipDeviceTotalMem(std::size_t* size, int device) {
  return after_init(
      [&] { *size = static_cast<std::size_t>(gpu_at(device).memory / gpu_at(device).partitions); });
}

int hipDeviceGetAttribute(int* value, int attribute, int device) {
  return after_init([&] {
    const Gpu& gpu = gpu_at(device);
    switch (attribute) {
      case 16: *value = gpu.attachment == "integrated" ? 1 : 0; break;
      case 19: *value = gpu.cache > 0 ? static_cast<int>(gpu.cache) : 4 << 20; break;
      case 23: *value = 9; break;
      case 59: *value = 8192; break;
      case 60: *value = 1'300'000; break;
      case 61: *value = 4; break;
      case 63: *value = 2; break;
      default: throw Refusal{kInvalidValue};
    }
  });
}

int hipDeviceCanAccessPeer(int* possible, int device, int peer) {
  return after_init([&] { *possible = can_access_peer(gpu_at(device), gpu_at(peer)) ? 1 : 0; });
}

int hipDeviceEnablePeerAccess(int peer, unsigned flags) {
  return after_init([&] {
    require(flags == 0, kInvalidValue);
    enable_peer_access(gpu_at(current), gpu_at(peer));
  });
}

#ifndef FAKE_OLD_DRIVER
int hipExtGetLinkTypeAndHopCount(int device, int peer, std::uint32_t* type, std::uint32_t* hops) {
  return after_init([&] {
    require(&gpu_at(device) != &gpu_at(peer), kInvalidValue);
    const bool xgmi = machine().peers == "fabric";
    *type = xgmi ? 4 : 2;
    *hops = xgmi ? 1 : 2;
  });
}
#endif

int hipMalloc(void** address, std::size_t size) {
  return after_init([&] { *address = allocate_on(gpu_at(current), size); });
}

int hipFree(void* address) {
  return after_init([&] { free_on_device(address); });
}

int hipMemGetInfo(std::size_t* free, std::size_t* total) {
  return after_init([&] {
    *free = static_cast<std::size_t>(free_memory_of(gpu_at(current)));
    *total = static_cast<std::size_t>(gpu_at(current).memory);
  });
}

/// It takes only what the fake hiprtc gives.
int hipModuleLoadData(void** module, const char* code) {
  return after_init([&] {
    require(std::string(code) == "code object", kInvalidValue);
    *module = modules.add(&gpu_at(current));
  });
}

int hipModuleGetFunction(void** function, void* module, const char* name) {
  return after_init(
      [&] { *function = functions.add({modules.at(module), &kernel_in(shipped_module(), name)}); });
}

int hipModuleUnload(void* module) {
  return after_init([&] { modules.remove(module); });
}

int hipModuleLaunchKernel(void* function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                          unsigned threads_x, unsigned threads_y, unsigned threads_z,
                          unsigned shared, void* stream, void** arguments, void** extra) {
  return after_init([&] {
    const auto [owner, kernel] = functions.at(function);
    require(owner == &streams.at(stream)->gpu(), kInvalidHandle);
    require(extra == nullptr && threads_x <= 256, kInvalidValue);
    launch(*streams.at(stream), *kernel,
           {blocks_x, blocks_y, blocks_z, threads_x, threads_y, threads_z, shared}, arguments);
  });
}

int hipHostMalloc(void** address, std::size_t size, unsigned /*flags*/) {
  return after_init([&] { *address = allocate_pinned(size); });
}

int hipHostFree(void* address) {
  return after_init([&] { free_pinned(address); });
}

int hipMemcpyAsync(void* to, const void* from, std::size_t size, int kind, void* stream) {
  return after_init([&] {
    require(kind >= 1 && kind <= 3, kInvalidCopyDirection);
    streams.at(stream)->copy(kind == 2 ? host_region(to, size) : device_region(to, size),
                             kind == 1 ? host_region(from, size) : device_region(from, size), size);
  });
}

int hipMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, std::size_t size,
                       void* stream) {
  return after_init([&] {
    const Region destination = device_region(to, size);
    const Region source = device_region(from, size);
    require(destination.gpu == &gpu_at(to_device) && source.gpu == &gpu_at(from_device),
            kInvalidValue);
    streams.at(stream)->copy(destination, source, size);
  });
}

int hipStreamCreateWithFlags(void** stream, unsigned flags) {
  return after_init([&] {
    require(flags <= 1, kInvalidValue);
    // Pinned memory that is only "portable" is not coherent.
    *stream = streams.add(std::make_shared<Stream>(gpu_at(current), false));
  });
}

int hipStreamSynchronize(void* stream) {
  return after_init([&] { streams.at(stream)->wait(); });
}

int hipStreamDestroy(void* stream) {
  return after_init([&] { streams.remove(stream); });
}

int hipEventCreate(void** event) {
  return after_init([&] { *event = events.add({.gpu = &gpu_at(current)}); });
}

int hipEventRecord(void* event, void* stream) {
  return after_init([&] {
    require(events.at(event).gpu == &streams.at(stream)->gpu(), kInvalidHandle);
    events.at(event).mark = streams.at(stream)->mark();
  });
}

int hipEventSynchronize(void* event) {
  return after_init([&] { events.at(event).mark.wait(); });
}

int hipEventDestroy(void* event) {
  return after_init([&] { events.remove(event); });
}

int hipEventElapsedTime(float* milliseconds, void* start, void* end) {
  return after_init(
      [&] { *milliseconds = milliseconds_between(events.at(start).mark, events.at(end).mark); });
}

}  // extern "C"
