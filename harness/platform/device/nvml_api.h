#pragma once

// The part of NVIDIA's management library that we call. The tests check it against nvml.h.

#include "harness/platform/device/shared_library.h"

namespace ikbench::platform::nvml {

using Status = int;
using DeviceId = void*;
using Wide = unsigned long long;

inline constexpr Status kSuccess = 0;

inline constexpr int kEccCorrected = 0;
inline constexpr int kEccUncorrected = 1;
inline constexpr int kEccSinceDriverLoad = 0;

inline constexpr int kPeerOverNvlink = 2;
inline constexpr int kPeerOk = 0;
inline constexpr int kPeerUnknown = 6;

inline constexpr Wide kHardwareSlowdown = 0x8;
inline constexpr Wide kSoftwareThermalSlowdown = 0x20;
inline constexpr Wide kHardwareThermalSlowdown = 0x40;
inline constexpr Wide kPowerBrake = 0x80;

inline constexpr unsigned kDriverVersionSize = 80;

struct Api {
  SharedLibrary library;

  Symbol<"nvmlInit_v2", Status()> init{library};
  Symbol<"nvmlErrorString", const char*(Status)> error_text{library};
  Symbol<"nvmlSystemGetDriverVersion", Status(char*, unsigned)> driver_version{library};
  Symbol<"nvmlDeviceGetHandleByPciBusId_v2", Status(const char*, DeviceId*)> device_at{library};

  Symbol<"nvmlDeviceGetCurrPcieLinkGeneration", Status(DeviceId, unsigned*)> generation{library};
  Symbol<"nvmlDeviceGetCurrPcieLinkWidth", Status(DeviceId, unsigned*)> width{library};
  Symbol<"nvmlDeviceGetMaxPcieLinkGeneration", Status(DeviceId, unsigned*)> max_generation{library};
  Symbol<"nvmlDeviceGetMaxPcieLinkWidth", Status(DeviceId, unsigned*)> max_width{library};
  Symbol<"nvmlDeviceGetP2PStatus", Status(DeviceId, DeviceId, int, int*)> peer_status{library};

  Symbol<"nvmlDeviceGetPcieReplayCounter", Status(DeviceId, unsigned*)> replays{library};
  Symbol<"nvmlDeviceGetTotalEccErrors", Status(DeviceId, int, int, Wide*)> ecc_errors{library};
  Symbol<"nvmlDeviceGetCurrentClocksEventReasons", Status(DeviceId, Wide*)> clock_events{library};
  /// The older name of the same function.
  Symbol<"nvmlDeviceGetCurrentClocksThrottleReasons", Status(DeviceId, Wide*)> throttle_reasons{
      library};
};

}  // namespace ikbench::platform::nvml
