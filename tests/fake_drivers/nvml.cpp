// A fake libnvidia-ml.so.1. With FAKE_OLD_DRIVER it has only the older forms of three functions.

#include <strings.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include <chrono>
#include "tests/fake_drivers/nvml.h"
#include "tests/fake_drivers/stream.h"

using namespace fake;
using namespace fake::nvml;

namespace {

constexpr Wide kReserved = 1 << 29;
constexpr Wide kXidEvent = 8;
constexpr int kTimeout = 10;

/// The GPU that it listens to, while that has an Xid still to send it.
Handles<const Gpu*> event_sets(kInvalidArgument);

double share_of_clock(const Gpu& gpu) {
  return gpu.is_faulty_by_now() ? gpu.sag : 1;
}

int give_link(const void* device, unsigned* out, double Gpu::* field) {
  return status_of([&] { *out = static_cast<unsigned>(gpu_with_link(device).*field); });
}

void require_handle(const Gpu& gpu) {
  require(gpu.lost == 0, kGpuIsLost);
  require(gpu.forbidden == 0, kNoPermission);
  require(gpu.handle_status == 0, static_cast<int>(gpu.handle_status));
}

/// A GPU that shares the host's memory has no size of its own, and MIG hides the card's.
const Gpu& gpu_with_memory(const void* device) {
  const Gpu& gpu = gpu_of(device);
  require(gpu.attachment != "integrated", kNotSupported);
  require(gpu.mig == 0, kNoPermission);
  return gpu;
}

template <typename T>
int give(const void* device, T* out, T value) {
  return status_of([&] {
    gpu_of(device);
    require(out != nullptr, kInvalidArgument);
    *out = value;
  });
}

/// The counters need not start from zero, so that a total cannot pass for an increase.
Wide errors_so_far(const Gpu& gpu, double per_copy) {
  return static_cast<Wide>(gpu.earlier_errors + per_copy * static_cast<double>(gpu.copies));
}

}  // namespace

extern "C" {

int nvmlInit_v2() {
  if (machine().nvml_fault == "crash") std::abort();
  while (machine().nvml_fault == "hang") ::pause();
  const auto status = static_cast<int>(machine().nvml_init_status);
  started = status == kSuccess;
  return status;
}

const char* nvmlErrorString(int status) {
  switch (status) {
    case kNotSupported: return "Not Supported";
    case kNotFound: return "Not Found";
    case kGpuIsLost: return "GPU is lost";
    case kResetRequired: return "GPU requires reset";
    case kLibraryMismatch: return "Driver/library version mismatch";
    default: return "Unknown Error";
  }
}

int nvmlSystemGetDriverVersion(char* text, unsigned room) {
  return status_of([&] {
    const std::string version = "0.0-fake";
    require(started, kUninitialized);
    require(room > version.size(), kInsufficientSize);
    give_text(version, text, room);
  });
}

int nvmlDeviceGetHandleByPciBusId_v2(const char* address, void** device) {
  if (!started) return kUninitialized;
  for (Gpu& gpu : machine().gpus) {
    if (::strcasecmp(address, gpu.address.c_str()) == 0) {
      return status_of([&] {
        require_handle(gpu);
        *device = &gpu;
      });
    }
  }
  return kNotFound;
}

int nvmlDeviceGetCurrPcieLinkGeneration(void* device, unsigned* generation) {
  return status_of([&] {
    const Gpu& gpu = gpu_with_link(device);
    *generation = gpu.busy_streams + gpu.arriving > 0 ? static_cast<unsigned>(gpu.gen) : 1;
  });
}

int nvmlDeviceGetCurrPcieLinkWidth(void* device, unsigned* width) {
  return give_link(device, width, &Gpu::width);
}

int nvmlDeviceGetMaxPcieLinkGeneration(void* device, unsigned* generation) {
  return give_link(device, generation, &Gpu::max_gen);
}

int nvmlDeviceGetMaxPcieLinkWidth(void* device, unsigned* width) {
  return give_link(device, width, &Gpu::max_width);
}

int nvmlDeviceGetP2PStatus(void* device, void* peer, int capability, int* status) {
  constexpr int kNvlink = 2;
  constexpr int kPeerNotSupported = 5;
  return status_of([&] {
    require(&gpu_of(device) != &gpu_of(peer), kInvalidArgument);
    const bool capable = capability == kNvlink ? is_fabric_between(gpu_of(device), gpu_of(peer))
                                               : machine().peers != "none";
    *status = capable ? 0 : kPeerNotSupported;
  });
}

int nvmlDeviceGetTotalEnergyConsumption(void* device, Wide* millijoules) {
  return status_of([&] {
    // By the real clock, since no work that we are given moves the device's own.
    const std::chrono::duration<double, std::milli> time =
        std::chrono::steady_clock::now().time_since_epoch();
    *millijoules = static_cast<Wide>(gpu_with_health(device).watts * time.count());
  });
}

int nvmlDeviceGetPcieReplayCounter(void* device, unsigned* count) {
  return status_of([&] {
    const Gpu& gpu = gpu_with_health(device);
    gpu_with_link(device);
    *count = static_cast<unsigned>(errors_so_far(gpu, gpu.replays_per_copy) +
                                   static_cast<Wide>(gpu.replay_rate * gpu.now));
  });
}

/// The errors that a test injects are uncorrected ones.
int nvmlDeviceGetTotalEccErrors(void* device, int type, int counter, Wide* count) {
  return status_of([&] {
    const Gpu& gpu = gpu_with_health(device);
    require(gpu.ecc_mode == 1, kNotSupported);
    require((type == 0 || type == 1) && (counter == 0 || counter == 1), kInvalidArgument);
    *count = errors_so_far(gpu, type == 1 ? gpu.ecc_errors_per_copy : 0);
  });
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* device, Wide* mask) {
  constexpr Wide kHardwareSlowdown = 0x8;
  static std::atomic<bool> asked = false;
  return status_of([&] {
    const Gpu& gpu = gpu_with_health(device);
    *mask = static_cast<Wide>(gpu.clock_events);
    if (gpu.changing_clocks != 0 && !asked.exchange(true)) *mask |= kHardwareSlowdown;
  });
}

int nvmlSystemGetCudaDriverVersion(int* version) {
  *version = 13000;
  return kSuccess;
}

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = static_cast<unsigned>(machine().gpus.size());
  return started ? kSuccess : kUninitialized;
}

/// In the opposite order to CUDA's.
int nvmlDeviceGetHandleByIndex_v2(unsigned index, void** device) {
  return status_of([&] {
    require(started, kUninitialized);
    require(index < machine().gpus.size(), kInvalidArgument);
    Gpu& gpu = machine().gpus.rbegin()[index];
    require_handle(gpu);
    *device = &gpu;
  });
}

/// The domain, bus and device follow 16 bytes of text.
int nvmlDeviceGetPciInfo_v3(void* device, unsigned* words) {
  return status_of([&] {
    const std::string& address = gpu_of(device).address;
    require(!address.empty(), kNotSupported);
    for (const auto& [word, start] : {std::pair(4, 0U), {5, 5U}, {6, 8U}})
      words[word] = static_cast<unsigned>(std::stoul(address.substr(start), nullptr, 16));
  });
}

int nvmlDeviceGetName(void* device, char* name, unsigned room) {
  return status_of([&] { give_text(gpu_of(device).name(), name, room); });
}

int nvmlDeviceGetCudaComputeCapability(void* device, int* major, int* minor) {
  *minor = 0;
  return give(device, major, 9);
}

/// Neighbours share a switch, and the two halves of the machine a NUMA node.
int nvmlDeviceGetTopologyCommonAncestor(void* device, void* other, int* level) {
  return status_of([&] {
    const int apart = gpu_of(device).index ^ gpu_of(other).index;
    require(apart != 0, kInvalidArgument);
    *level = apart == 1 ? 10 : apart < 4 ? 40 : 50;
  });
}

int nvmlDeviceGetMemoryInfo(void* device, Wide* fields) {
  return status_of([&] {
    fields[0] = static_cast<Wide>(gpu_with_memory(device).memory);
    fields[1] = fields[0] - kReserved;
    fields[2] = kReserved;
  });
}

int nvmlDeviceGetPerformanceState(void* device, int* state) {
  return give(device, state, 0);
}

int nvmlDeviceGetPersistenceMode(void* device, int* mode) {
  return give(device, mode, 1);
}

int nvmlDeviceGetComputeMode(void* device, int* mode) {
  return status_of([&] { *mode = static_cast<int>(gpu_of(device).compute_mode); });
}

int nvmlDeviceGetClock(void* device, int type, int which, unsigned* megahertz) {
  return status_of([&] {
    const Gpu& gpu = gpu_with_health(device);
    require(type >= 0 && type < 4 && which >= 0 && which < 4, kInvalidArgument);
    *megahertz =
        type == 2 ? 2619
        : which >= 2
            ? 1980
            : static_cast<unsigned>(gpu.application_clock * (which == 0 ? share_of_clock(gpu) : 1));
  });
}

int nvmlDeviceGetPowerUsage(void* device, unsigned* milliwatts) {
  return status_of(
      [&] { *milliwatts = static_cast<unsigned>(1e3 * gpu_with_health(device).watts); });
}

int nvmlEventSetCreate(void** set) {
  return status_of([&] {
    require(started, kUninitialized);
    *set = event_sets.add(nullptr);
  });
}

/// Earlier events are never delivered.
int nvmlDeviceRegisterEvents(void* device, Wide types, void* set) {
  return status_of([&] {
    const Gpu& gpu = gpu_with_health(device);
    require(types == kXidEvent && gpu.sends_events != 0 && gpu.virtualisation != 2, kNotSupported);
    event_sets.at(set) = gpu.xid > 0 && !gpu.has_announced ? &gpu : nullptr;
  });
}

/// The words are the device, the type, the Xid and two MIG ids.
int nvmlEventSetWait_v2(void* set, Wide* words, unsigned /*milliseconds*/) {
  return status_of([&] {
    const Gpu*& gpu = event_sets.at(set);
    require(gpu != nullptr && gpu->has_announced, kTimeout);
    words[0] = reinterpret_cast<Wide>(gpu);
    words[1] = kXidEvent;
    words[2] = static_cast<Wide>(gpu->xid);
    words[3] = ~Wide{0};
    gpu = nullptr;
  });
}

int nvmlEventSetFree(void* set) {
  return status_of([&] { event_sets.remove(set); });
}

int nvmlDeviceGetEnforcedPowerLimit(void* device, unsigned* milliwatts) {
  return give(device, milliwatts, 700'000U);
}

int nvmlDeviceGetTemperature(void* device, int sensor, unsigned* degrees) {
  return sensor == 0 ? give(device, degrees, 35U) : kInvalidArgument;
}

int nvmlDeviceGetComputeRunningProcesses_v2(void* device, unsigned* count, void* /*processes*/) {
  return status_of([&] {
    const unsigned room = *count;
    *count = static_cast<unsigned>(gpu_with_health(device).processes);
    require(room >= *count, kInsufficientSize);
  });
}

int nvmlDeviceGetRemappedRows(void* device, unsigned* correctable, unsigned* uncorrectable,
                              unsigned* pending, unsigned* failed) {
  return status_of([&] {
    const Gpu& gpu = gpu_with_health(device);
    require(gpu.architecture != "pascal", kNotSupported);
    *uncorrectable = *pending = static_cast<unsigned>(gpu.remap_pending);
    *correctable = 0;
    *failed = static_cast<unsigned>(gpu.remap_failed);
  });
}

int nvmlDeviceGetEccMode(void* device, int* now, int* pending) {
  return status_of([&] {
    const Gpu& gpu = gpu_with_health(device);
    require(gpu.ecc_mode >= 0, kNotSupported);
    *now = *pending = static_cast<int>(gpu.ecc_mode);
  });
}

int nvmlDeviceGetMigMode(void* device, unsigned* now, unsigned* pending) {
  return status_of([&] {
    const Gpu& gpu = gpu_of(device);
    require(gpu.architecture != "pascal", kNotSupported);
    *now = *pending = gpu.mig > 0 ? 1 : 0;
  });
}

int nvmlDeviceGetVirtualizationMode(void* device, int* mode) {
  return status_of([&] { *mode = static_cast<int>(gpu_of(device).virtualisation); });
}

#ifndef FAKE_OLD_DRIVER
/// Its entries are as long as in early R535 drivers.
int nvmlDeviceGetComputeRunningProcesses_v3(void* device, unsigned* count, void* processes) {
  const int status = nvmlDeviceGetComputeRunningProcesses_v2(device, count, processes);
  if (status == kSuccess) std::memset(processes, 0xff, std::size_t{32} * *count);
  return status;
}

int nvmlDeviceGetMemoryInfo_v2(void* device, Wide* fields) {
  return status_of([&] {
    require(static_cast<unsigned>(fields[0]) == 0x02000028, kWrongVersion);
    fields[1] = static_cast<Wide>(gpu_with_memory(device).memory);
    fields[2] = kReserved;
    fields[3] = fields[1] - kReserved;
    fields[4] = 0;
  });
}

/// The words are the version, the environment, the feature, and two modes.
int nvmlSystemGetConfComputeSettings(unsigned* words) {
  return status_of([&] {
    require(started, kUninitialized);
    require(words[0] == 0x01000014, kWrongVersion);
    words[1] = words[3] = words[4] = 0;
    words[2] = static_cast<unsigned>(machine().confidential);
  });
}

int nvmlDeviceGetCurrentClocksEventReasons(void* device, Wide* mask) {
  return nvmlDeviceGetCurrentClocksThrottleReasons(device, mask);
}
#endif

}  // extern "C"
