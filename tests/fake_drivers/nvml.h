#pragma once

// What the parts of the fake libnvidia-ml.so.1 share.

#include <atomic>

#include "tests/fake_drivers/machine.h"

namespace fake::nvml {

using Wide = unsigned long long;

inline constexpr int kUninitialized = 1;
inline constexpr int kInvalidArgument = 2;
inline constexpr int kNotSupported = 3;
inline constexpr int kNoPermission = 4;
inline constexpr int kNotFound = 6;
inline constexpr int kInsufficientSize = 7;
inline constexpr int kGpuIsLost = 15;
inline constexpr int kResetRequired = 16;
inline constexpr int kLibraryMismatch = 18;
inline constexpr int kWrongVersion = 25;

inline std::atomic<bool> started = false;

inline const Gpu& gpu_of(const void* device) {
  require(started, kUninitialized);
  for (const Gpu& gpu : machine().gpus) {
    if (&gpu == device) return gpu;
  }
  throw Refusal{kInvalidArgument};
}

inline const Gpu& gpu_with_health(const void* device) {
  const Gpu& gpu = gpu_of(device);
  require(gpu.failing_status == 0, static_cast<int>(gpu.failing_status));
  require(gpu.health == "supported", kNotSupported);
  return gpu;
}

inline const Gpu& gpu_with_link(const void* device) {
  const Gpu& gpu = gpu_of(device);
  require(gpu.virtualisation != 2 && gpu.max_gen > 0, kNotSupported);
  return gpu;
}

}  // namespace fake::nvml
