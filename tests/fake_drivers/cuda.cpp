// A fake libcuda.so.1. With FAKE_OLD_DRIVER it lacks what a driver before 12.8 lacks, and the
// peer functions too.

#include <cstdlib>
#include <sstream>
#include <vector>

#include "tests/fake_drivers/handles.h"
#include "tests/fake_drivers/ptx.h"
#include "tests/fake_drivers/stream.h"

using namespace fake;

namespace {

using Address = unsigned long long;

struct Event {
  Gpu* gpu;
  bool timed;
  Mark mark;
};

std::atomic<bool> started = false;
/// In CUDA's order. A context is its GPU's address.
std::vector<Gpu*> visible;
std::mutex contexts_mutex;
std::map<const void*, int> context_counts;
thread_local Gpu* current = nullptr;
auto& streams = driver_streams();
Handles<Event> events;
/// Each belongs to the context in which it was loaded.
Handles<std::pair<Gpu*, Module>> modules;
Handles<std::pair<Gpu*, const Kernel*>> functions;

void list_visible_gpus() {
  std::deque<Gpu>& gpus = machine().gpus;
  visible.clear();
  if (const char* order = std::getenv("CUDA_VISIBLE_DEVICES")) {
    std::istringstream in(order);
    for (std::size_t index = 0; in >> index && index < gpus.size(); in.ignore()) {
      visible.push_back(&gpus[index]);
    }
  } else {
    for (Gpu& gpu : gpus) visible.push_back(&gpu);
  }
  std::erase_if(visible, [](const Gpu* gpu) { return gpu->unlisted + gpu->forbidden > 0; });
  std::vector<Gpu*> instances;
  for (Gpu* gpu : visible)
    instances.insert(instances.end(), static_cast<std::size_t>(gpu->mig), gpu);
  if (!instances.empty()) visible = instances;
}

Gpu& gpu_at(int ordinal) {
  require(ordinal >= 0 && ordinal < std::ssize(visible), kInvalidDevice);
  return *visible[static_cast<std::size_t>(ordinal)];
}

Gpu& gpu_of(void* context) {
  const std::scoped_lock lock(contexts_mutex);
  require(context_counts[context] > 0, kInvalidContext);
  return *static_cast<Gpu*>(context);
}

template <typename Body>
int after_init(const Body& body) {
  return started ? status_of(body) : kNotInitialized;
}

template <typename Body>
int in_context(const Body& body) {
  return after_init([&] { body(gpu_of(current)); });
}

Stream& stream_of(Gpu& gpu, void* handle) {
  Stream& stream = *streams.at(handle);
  require(&stream.gpu() == &gpu, kInvalidHandle);
  return stream;
}

Region region_at(Address address, std::size_t size) {
  return device_region(reinterpret_cast<void*>(address), size);
}

}  // namespace

extern "C" {

int cuInit(unsigned flags) {
  return status_of([&] {
    const auto status = static_cast<int>(machine().init_status);
    require(status == kSuccess, status);
    require(flags == 0, kInvalidValue);
    list_visible_gpus();
    require(!visible.empty(), kNoDevice);
    started = true;
  });
}

int cuDriverGetVersion(int* version) {
#ifdef FAKE_OLD_DRIVER
  *version = 11040;
#else
  *version = 13000;
#endif
  return kSuccess;
}

int cuGetErrorName(int status, const char** name) {
  switch (status) {
    case kOutOfMemory: *name = "CUDA_ERROR_OUT_OF_MEMORY"; return kSuccess;
    case kEccUncorrectable: *name = "CUDA_ERROR_ECC_UNCORRECTABLE"; return kSuccess;
    case 803: *name = "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH"; return kSuccess;
    default: *name = nullptr; return kInvalidValue;
  }
}

int cuDeviceGetCount(int* count) {
  return after_init([&] { *count = static_cast<int>(visible.size()); });
}

int cuDeviceGet(int* device, int ordinal) {
  return after_init([&] {
    gpu_at(ordinal);
    *device = ordinal;
  });
}

int cuDeviceGetName(char* name, int room, int device) {
  return after_init([&] { give_text(gpu_at(device).name(), name, room); });
}

int cuDeviceGetPCIBusId(char* text, int room, int device) {
  return after_init([&] {
    std::string address = gpu_at(device).address;
    for (char& c : address) c = static_cast<char>(std::toupper(c));
    give_text(address, text, room);
  });
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  return after_init([&] {
    const Gpu& gpu = gpu_at(device);
    switch (attribute) {
      case 18: *value = gpu.attachment == "integrated" ? 1 : 0; break;
      case 16: *value = 2; break;
      case 36: *value = 2'619'000; break;
      case 37: *value = 5120; break;
      case 38: *value = gpu.cache > 0 ? static_cast<int>(gpu.cache) : 50 << 20; break;
      case 75:
        *value = gpu.architecture == "pascal" ? 6 : gpu.architecture == "ampere" ? 8 : 9;
        break;
      case 76: *value = 0; break;
      case 86: *value = gpu.attachment == "coherent" ? 1 : 0; break;
      default: throw Refusal{kInvalidValue};
    }
  });
}

/// A MIG instance has a seventh of its card.
int cuDeviceTotalMem_v2(std::size_t* size, int device) {
  return after_init([&] {
    const Gpu& gpu = gpu_at(device);
    *size = static_cast<std::size_t>(gpu.mig > 0 ? gpu.memory / 7 : gpu.memory);
  });
}

int cuDevicePrimaryCtxRetain(void** context, int device) {
  return after_init([&] {
    Gpu& gpu = gpu_at(device);
    require(gpu.memory > 0, kOutOfMemory);
    const std::scoped_lock lock(contexts_mutex);
    ++context_counts[&gpu];
    *context = &gpu;
  });
}

int cuDevicePrimaryCtxRelease_v2(int device) {
  return after_init([&] {
    const Gpu& gpu = gpu_of(&gpu_at(device));
    const std::scoped_lock lock(contexts_mutex);
    --context_counts[&gpu];
  });
}

int cuCtxSetCurrent(void* context) {
  return after_init([&] { current = context != nullptr ? &gpu_of(context) : nullptr; });
}

/// The function of this name takes a 32-bit size, which no caller wants.
int cuMemAlloc(unsigned* /*address*/, unsigned /*size*/) {
  return kInvalidContext;
}

int cuMemAlloc_v2(Address* address, std::size_t size) {
  return in_context(
      [&](Gpu& gpu) { *address = reinterpret_cast<Address>(allocate_on(gpu, size)); });
}

int cuMemFree_v2(Address address) {
  return in_context([&](Gpu&) { free_on_device(reinterpret_cast<void*>(address)); });
}

int cuMemGetInfo_v2(std::size_t* free, std::size_t* total) {
  return in_context([&](Gpu& gpu) {
    *free = static_cast<std::size_t>(free_memory_of(gpu));
    *total = static_cast<std::size_t>(gpu.memory);
  });
}

int cuModuleLoadDataEx(void** module, const char* text, unsigned count, const int* options,
                       void** values) {
  return in_context([&](Gpu& gpu) {
    require(machine().jit_status == 0, static_cast<int>(machine().jit_status));
    // A log needs its size.
    require(
        count == 0 || (count == 2 && options[0] == 5 && options[1] == 6 && values[1] != nullptr),
        kInvalidValue);
    *module = modules.add({&gpu, parse_ptx(text)});
  });
}

int cuModuleGetFunction(void** function, void* module, const char* name) {
  return in_context([&](Gpu&) {
    const auto& [owner, kernels] = modules.at(module);
    *function = functions.add({owner, &kernel_in(kernels, name)});
  });
}

int cuModuleUnload(void* module) {
  return in_context([&](Gpu&) { modules.remove(module); });
}

int cuLaunchKernel(void* function, unsigned blocks_x, unsigned blocks_y, unsigned blocks_z,
                   unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned shared,
                   void* stream, void** arguments, void** extra) {
  return in_context([&](Gpu& gpu) {
    const auto [owner, kernel] = functions.at(function);
    require(owner == &gpu, kInvalidHandle);
    require(extra == nullptr, kInvalidValue);
    launch(stream_of(gpu, stream), *kernel,
           {blocks_x, blocks_y, blocks_z, threads_x, threads_y, threads_z, shared}, arguments);
  });
}

int cuMemHostAlloc(void** address, std::size_t size, unsigned flags) {
  return in_context([&](Gpu&) {
    require(flags <= 7, kInvalidValue);
    require(static_cast<double>(size) <= machine().pin_limit,
            static_cast<int>(machine().pin_status));
    *address = allocate_pinned(size);
  });
}

int cuMemFreeHost(void* address) {
  return in_context([&](Gpu&) { free_pinned(address); });
}

int cuMemcpyHtoDAsync_v2(Address to, const void* from, std::size_t size, void* stream) {
  return in_context([&](Gpu& gpu) {
    stream_of(gpu, stream).copy(region_at(to, size), host_region(from, size), size);
  });
}

int cuMemcpyDtoHAsync_v2(void* to, Address from, std::size_t size, void* stream) {
  return in_context([&](Gpu& gpu) {
    stream_of(gpu, stream).copy(host_region(to, size), region_at(from, size), size);
  });
}

int cuMemcpyDtoDAsync_v2(Address to, Address from, std::size_t size, void* stream) {
  return in_context([&](Gpu& gpu) {
    stream_of(gpu, stream).copy(region_at(to, size), region_at(from, size), size);
  });
}

int cuStreamCreate(void** stream, unsigned flags) {
  return in_context([&](Gpu& gpu) {
    require(flags <= 1, kInvalidValue);
    *stream = streams.add(std::make_shared<Stream>(gpu));
  });
}

int cuStreamSynchronize(void* stream) {
  return in_context([&](Gpu& gpu) { stream_of(gpu, stream).wait(); });
}

int cuStreamDestroy_v2(void* stream) {
  return in_context([&](Gpu&) { streams.remove(stream); });
}

int cuEventCreate(void** event, unsigned flags) {
  constexpr unsigned kDisableTiming = 2;
  return in_context([&](Gpu& gpu) {
    require(flags <= 7, kInvalidValue);
    *event = events.add({.gpu = &gpu, .timed = (flags & kDisableTiming) == 0});
  });
}

int cuEventRecord(void* event, void* stream) {
  return in_context([&](Gpu& gpu) {
    require(events.at(event).gpu == &gpu, kInvalidHandle);
    events.at(event).mark = stream_of(gpu, stream).mark();
  });
}

int cuEventSynchronize(void* event) {
  return in_context([&](Gpu&) { events.at(event).mark.wait(); });
}

int cuEventDestroy_v2(void* event) {
  return in_context([&](Gpu&) { events.remove(event); });
}

int cuEventElapsedTime(float* milliseconds, void* start, void* end) {
  return in_context([&](Gpu&) {
    require(events.at(start).timed && events.at(end).timed, kInvalidHandle);
    *milliseconds = milliseconds_between(events.at(start).mark, events.at(end).mark);
  });
}

#ifndef FAKE_OLD_DRIVER

int cuEventElapsedTime_v2(float* milliseconds, void* start, void* end) {
  return cuEventElapsedTime(milliseconds, start, end);
}

int cuDeviceCanAccessPeer(int* possible, int device, int peer) {
  return after_init([&] { *possible = can_access_peer(gpu_at(device), gpu_at(peer)) ? 1 : 0; });
}

int cuDeviceGetP2PAttribute(int* value, int attribute, int device, int peer) {
  constexpr int kNativeAtomics = 3;
  return after_init([&] {
    require(device != peer, kInvalidDevice);
    require(attribute == kNativeAtomics, kInvalidValue);
    *value = is_fabric_between(gpu_at(device), gpu_at(peer)) ? 1 : 0;
  });
}

int cuCtxEnablePeerAccess(void* peer, unsigned flags) {
  constexpr int kMostPeers = 8;
  return in_context([&](Gpu& gpu) {
    require(flags == 0, kInvalidValue);
    enable_peer_access(gpu, gpu_of(peer));
    if (machine().peers == "fabric" || count_peers(gpu) <= kMostPeers) return;
    disable_peer_access(gpu, gpu_of(peer));
    throw Refusal{kTooManyPeers};
  });
}

int cuCtxDisablePeerAccess(void* peer) {
  return in_context([&](Gpu& gpu) { disable_peer_access(gpu, gpu_of(peer)); });
}

int cuMemcpyPeerAsync(Address to, void* to_context, Address from, void* from_context,
                      std::size_t size, void* stream) {
  return in_context([&](Gpu& gpu) {
    const Region destination = region_at(to, size);
    const Region source = region_at(from, size);
    require(destination.gpu == &gpu_of(to_context) && source.gpu == &gpu_of(from_context),
            kInvalidValue);
    stream_of(gpu, stream).copy(destination, source, size);
  });
}

#endif

}  // extern "C"
