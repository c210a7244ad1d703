// A fake libnvidia-ml.so.1. With FAKE_OLD_DRIVER it has only the older name for clock events.

#include <strings.h>

#include "tests/fake_drivers/machine.h"

using namespace fake;

namespace {

using Wide = unsigned long long;

constexpr int kUninitialized = 1;
constexpr int kInvalidArgument = 2;
constexpr int kNotSupported = 3;
constexpr int kNotFound = 6;
constexpr int kInsufficientSize = 7;
constexpr int kLibraryMismatch = 18;

/// The counters do not start from zero, so that a total cannot pass for an increase.
constexpr double kEarlierErrors = 1000;

std::atomic<bool> started = false;

const Gpu& gpu_of(const void* device) {
  require(started, kUninitialized);
  for (const Gpu& gpu : machine().gpus) {
    if (&gpu == device) return gpu;
  }
  throw Refusal{kInvalidArgument};
}

int give_link(const void* device, unsigned* out, double Gpu::* field) {
  return status_of([&] { *out = static_cast<unsigned>(gpu_of(device).*field); });
}

const Gpu& gpu_with_health(const void* device) {
  const Gpu& gpu = gpu_of(device);
  require(gpu.health == "supported", kNotSupported);
  return gpu;
}

Wide errors_so_far(const Gpu& gpu, double per_copy) {
  return static_cast<Wide>(kEarlierErrors + per_copy * static_cast<double>(gpu.copies));
}

}  // namespace

extern "C" {

int nvmlInit_v2() {
  const auto status = static_cast<int>(machine().nvml_init_status);
  started = status == kSuccess;
  return status;
}

const char* nvmlErrorString(int status) {
  switch (status) {
    case kNotSupported: return "Not Supported";
    case kNotFound: return "Not Found";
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
      *device = &gpu;
      return kSuccess;
    }
  }
  return kNotFound;
}

int nvmlDeviceGetCurrPcieLinkGeneration(void* device, unsigned* generation) {
  return status_of([&] {
    const Gpu& gpu = gpu_of(device);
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
    const std::string& peers = machine().peers;
    const bool capable = capability == kNvlink ? peers == "fabric" : peers != "none";
    *status = capable ? 0 : kPeerNotSupported;
  });
}

int nvmlDeviceGetPcieReplayCounter(void* device, unsigned* count) {
  return status_of([&] {
    const Gpu& gpu = gpu_with_health(device);
    *count = static_cast<unsigned>(errors_so_far(gpu, gpu.replays_per_copy));
  });
}

/// The errors that a test injects are uncorrected ones.
int nvmlDeviceGetTotalEccErrors(void* device, int type, int counter, Wide* count) {
  return status_of([&] {
    const Gpu& gpu = gpu_with_health(device);
    require((type == 0 || type == 1) && (counter == 0 || counter == 1), kInvalidArgument);
    *count = errors_so_far(gpu, type == 1 ? gpu.ecc_errors_per_copy : 0);
  });
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* device, Wide* mask) {
  return status_of([&] { *mask = static_cast<Wide>(gpu_with_health(device).clock_events); });
}

#ifndef FAKE_OLD_DRIVER
int nvmlDeviceGetCurrentClocksEventReasons(void* device, Wide* mask) {
  return nvmlDeviceGetCurrentClocksThrottleReasons(device, mask);
}
#endif

}  // extern "C"
