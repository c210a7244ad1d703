#pragma once

// The part of NVIDIA's management library that we call. The tests check it against nvml.h.

#include "harness/platform/device/shared_library.h"

namespace ikbench::platform::nvml {

using Status = int;
using DeviceId = void*;
using EventSet = void*;
using Wide = unsigned long long;

inline constexpr Status kSuccess = 0;
inline constexpr Status kNotSupported = 3;
inline constexpr Status kNoPermission = 4;
inline constexpr Status kTimeout = 10;
inline constexpr Status kGpuIsLost = 15;
inline constexpr Status kResetRequired = 16;
inline constexpr Status kBlockedBySystem = 17;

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

inline constexpr Wide kXidEvent = 0x8;

inline constexpr unsigned kDriverVersionSize = 80;
inline constexpr unsigned kNameSize = 96;

inline constexpr int kGraphicsClock = 0;
inline constexpr int kMemoryClock = 2;
inline constexpr int kClockNow = 0;
inline constexpr int kClockTarget = 1;
inline constexpr int kClockDefault = 2;

inline constexpr int kUnknownPState = 32;
inline constexpr int kComputeDefault = 0;
inline constexpr int kComputeProhibited = 2;
inline constexpr int kTemperatureOfGpu = 0;

inline constexpr int kPassThrough = 1;
inline constexpr int kVirtualGpu = 2;

// Numbered fields. Those named "of" a link take its number as their scope.
inline constexpr unsigned kRetiredForSingleBits = 29;
inline constexpr unsigned kRetiredForDoubleBits = 30;
inline constexpr unsigned kRetirementPending = 31;
inline constexpr unsigned kNvlinkFlitCrcErrors = 38;
inline constexpr unsigned kNvlinkDataCrcErrors = 45;
inline constexpr unsigned kNvlinkReplays = 52;
inline constexpr unsigned kNvlinkRecoveries = 59;
inline constexpr unsigned kNvlinkCount = 91;
inline constexpr unsigned kReplaysOfNvlink = 161;
inline constexpr unsigned kRecoveriesOfNvlink = 162;
inline constexpr unsigned kCrcErrorsOfNvlink = 163;
inline constexpr unsigned kC2cCount = 170;
inline constexpr unsigned kStateOfC2c = 171;
inline constexpr unsigned kMegabytesOfC2c = 172;
inline constexpr unsigned kFailedRecoveriesOfNvlink = 214;
inline constexpr unsigned kRecoveryAction = 230;

inline constexpr int kUnsignedInt = 1;
inline constexpr int kSignedInt = 5;

struct Field {
  unsigned id = 0;
  unsigned scope = 0;
  long long timestamp = 0;
  long long latency = 0;
  int type = 0;
  Status status = kSuccess;
  /// A 32-bit value is in the low half, and the other half is undefined.
  Wide value = 0;
};

struct ConfidentialSettings {
  unsigned version = 0x01000014;
  unsigned environment = 0;
  unsigned feature = 0;
  unsigned developer_tools = 0;
  unsigned multi_gpu = 0;
};

struct PciInfo {
  char legacy_id[16] = {};
  unsigned domain = 0;
  unsigned bus = 0;
  unsigned device = 0;
  unsigned device_id = 0;
  unsigned subsystem_id = 0;
  char id[32] = {};
};

struct Memory {
  /// The struct's size, with its version in the top byte.
  unsigned version = 0x02000028;
  Wide total = 0;
  Wide reserved = 0;
  Wide free = 0;
  Wide used = 0;
};

struct OlderMemory {
  Wide total = 0;
  Wide free = 0;
  Wide used = 0;
};

struct Utilisation {
  unsigned gpu = 0;
  unsigned memory = 0;
};

struct Process {
  unsigned pid = 0;
  Wide memory = 0;
  unsigned gpu_instance = 0;
  unsigned compute_instance = 0;
};

struct Event {
  DeviceId device = nullptr;
  Wide type = 0;
  Wide xid = 0;
  unsigned gpu_instance = 0;
  unsigned compute_instance = 0;
};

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
  Symbol<"nvmlDeviceGetRemappedRows", Status(DeviceId, unsigned*, unsigned*, unsigned*, unsigned*)>
      remapped_rows{library};

  Symbol<"nvmlEventSetCreate", Status(EventSet*)> create_event_set{library};
  Symbol<"nvmlDeviceRegisterEvents", Status(DeviceId, Wide, EventSet)> register_events{library};
  Symbol<"nvmlEventSetWait_v2", Status(EventSet, Event*, unsigned)> wait_for_event{library};
  Symbol<"nvmlEventSetFree", Status(EventSet)> free_event_set{library};

  Symbol<"nvmlDeviceGetEccMode", Status(DeviceId, int*, int*)> ecc_mode{library};
  Symbol<"nvmlDeviceGetFieldValues", Status(DeviceId, int, Field*)> fields{library};
  Symbol<"nvmlDeviceGetNvLinkState", Status(DeviceId, unsigned, int*)> nvlink_state{library};
  Symbol<"nvmlDeviceGetVirtualizationMode", Status(DeviceId, int*)> virtualisation{library};
  Symbol<"nvmlSystemGetConfComputeSettings", Status(ConfidentialSettings*)> confidential{library};

  Symbol<"nvmlSystemGetCudaDriverVersion", Status(int*)> cuda_version{library};
  Symbol<"nvmlDeviceGetCount_v2", Status(unsigned*)> device_count{library};
  Symbol<"nvmlDeviceGetHandleByIndex_v2", Status(unsigned, DeviceId*)> device{library};
  Symbol<"nvmlDeviceGetPciInfo_v3", Status(DeviceId, PciInfo*)> pci_info{library};
  Symbol<"nvmlDeviceGetName", Status(DeviceId, char*, unsigned)> name{library};
  Symbol<"nvmlDeviceGetCudaComputeCapability", Status(DeviceId, int*, int*)> compute_capability{
      library};
  Symbol<"nvmlDeviceGetTopologyCommonAncestor", Status(DeviceId, DeviceId, int*)> common_ancestor{
      library};

  Symbol<"nvmlDeviceGetMemoryInfo_v2", Status(DeviceId, Memory*)> memory{library};
  Symbol<"nvmlDeviceGetMemoryInfo", Status(DeviceId, OlderMemory*)> older_memory{library};
  Symbol<"nvmlDeviceGetPerformanceState", Status(DeviceId, int*)> p_state{library};
  Symbol<"nvmlDeviceGetPersistenceMode", Status(DeviceId, int*)> persistence{library};
  Symbol<"nvmlDeviceGetComputeMode", Status(DeviceId, int*)> compute_mode{library};
  Symbol<"nvmlDeviceGetMigMode", Status(DeviceId, unsigned*, unsigned*)> mig_mode{library};
  Symbol<"nvmlDeviceGetClock", Status(DeviceId, int, int, unsigned*)> clock{library};
  Symbol<"nvmlDeviceGetMaxClockInfo", Status(DeviceId, int, unsigned*)> max_clock{library};
  Symbol<"nvmlDeviceGetEnforcedPowerLimit", Status(DeviceId, unsigned*)> power_limit{library};
  Symbol<"nvmlDeviceGetPowerUsage", Status(DeviceId, unsigned*)> power{library};
  Symbol<"nvmlDeviceGetTotalEnergyConsumption", Status(DeviceId, Wide*)> energy{library};
  Symbol<"nvmlDeviceGetTemperature", Status(DeviceId, int, unsigned*)> temperature{library};
  Symbol<"nvmlDeviceGetUtilizationRates", Status(DeviceId, Utilisation*)> utilisation{library};
  Symbol<"nvmlDeviceGetComputeRunningProcesses_v3", Status(DeviceId, unsigned*, Process*)>
      processes{library};
  Symbol<"nvmlDeviceGetComputeRunningProcesses_v2", Status(DeviceId, unsigned*, Process*)>
      older_processes{library};
};

}  // namespace ikbench::platform::nvml
