#include "harness/platform/device/nvml_api.h"

#include <nvml.h>

// The older functions are called on purpose, since every driver has them.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#include "tests/platform/same_abi.h"

namespace ikbench::platform::nvml {
namespace {

static_assert(kSuccess == NVML_SUCCESS);
static_assert(kNoPermission == NVML_ERROR_NO_PERMISSION);
static_assert(kEccCorrected == NVML_MEMORY_ERROR_TYPE_CORRECTED);
static_assert(kEccUncorrected == NVML_MEMORY_ERROR_TYPE_UNCORRECTED);
static_assert(kEccSinceDriverLoad == NVML_VOLATILE_ECC);
static_assert(kPeerOverNvlink == NVML_P2P_CAPS_INDEX_NVLINK);
static_assert(kPeerOk == NVML_P2P_STATUS_OK);
static_assert(kPeerUnknown == NVML_P2P_STATUS_UNKNOWN);
static_assert(kHardwareSlowdown == nvmlClocksThrottleReasonHwSlowdown);
static_assert(kSoftwareThermalSlowdown == nvmlClocksThrottleReasonSwThermalSlowdown);
static_assert(kHardwareThermalSlowdown == nvmlClocksThrottleReasonHwThermalSlowdown);
static_assert(kPowerBrake == nvmlClocksThrottleReasonHwPowerBrakeSlowdown);
static_assert(kDriverVersionSize == NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE);
static_assert(kNameSize == NVML_DEVICE_NAME_V2_BUFFER_SIZE);
static_assert(kGraphicsClock == NVML_CLOCK_GRAPHICS && kMemoryClock == NVML_CLOCK_MEM);
static_assert(kClockNow == NVML_CLOCK_ID_CURRENT);
static_assert(kClockTarget == NVML_CLOCK_ID_APP_CLOCK_TARGET);
static_assert(kClockDefault == NVML_CLOCK_ID_APP_CLOCK_DEFAULT);
static_assert(kUnknownPState == NVML_PSTATE_UNKNOWN);
static_assert(kComputeDefault == NVML_COMPUTEMODE_DEFAULT);
static_assert(kComputeProhibited == NVML_COMPUTEMODE_PROHIBITED);
static_assert(kTemperatureOfGpu == NVML_TEMPERATURE_GPU);

static_assert(kNotSupported == NVML_ERROR_NOT_SUPPORTED);
static_assert(kGpuIsLost == NVML_ERROR_GPU_IS_LOST && kResetRequired == NVML_ERROR_RESET_REQUIRED);
static_assert(kBlockedBySystem == NVML_ERROR_OPERATING_SYSTEM);
static_assert(kPassThrough == NVML_GPU_VIRTUALIZATION_MODE_PASSTHROUGH);
static_assert(kVirtualGpu == NVML_GPU_VIRTUALIZATION_MODE_VGPU);
static_assert(kUnsignedInt == NVML_VALUE_TYPE_UNSIGNED_INT &&
              kSignedInt == NVML_VALUE_TYPE_SIGNED_INT);
static_assert(kRetiredForSingleBits == NVML_FI_DEV_RETIRED_SBE);
static_assert(kRetiredForDoubleBits == NVML_FI_DEV_RETIRED_DBE);
static_assert(kRetirementPending == NVML_FI_DEV_RETIRED_PENDING);
static_assert(kNvlinkFlitCrcErrors == NVML_FI_DEV_NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL);
static_assert(kNvlinkDataCrcErrors == NVML_FI_DEV_NVLINK_CRC_DATA_ERROR_COUNT_TOTAL);
static_assert(kNvlinkReplays == NVML_FI_DEV_NVLINK_REPLAY_ERROR_COUNT_TOTAL);
static_assert(kNvlinkRecoveries == NVML_FI_DEV_NVLINK_RECOVERY_ERROR_COUNT_TOTAL);
static_assert(kNvlinkCount == NVML_FI_DEV_NVLINK_LINK_COUNT);
static_assert(kReplaysOfNvlink == NVML_FI_DEV_NVLINK_ERROR_DL_REPLAY);
static_assert(kRecoveriesOfNvlink == NVML_FI_DEV_NVLINK_ERROR_DL_RECOVERY);
static_assert(kCrcErrorsOfNvlink == NVML_FI_DEV_NVLINK_ERROR_DL_CRC);
static_assert(kC2cCount == NVML_FI_DEV_C2C_LINK_COUNT);
static_assert(kStateOfC2c == NVML_FI_DEV_C2C_LINK_GET_STATUS);
static_assert(kMegabytesOfC2c == NVML_FI_DEV_C2C_LINK_GET_MAX_BW);
static_assert(kFailedRecoveriesOfNvlink == NVML_FI_DEV_NVLINK_COUNT_LINK_RECOVERY_FAILED_EVENTS);
static_assert(kRecoveryAction == NVML_FI_DEV_GET_GPU_RECOVERY_ACTION);

static_assert(sizeof(Field) == sizeof(nvmlFieldValue_t));
static_assert(offsetof(Field, type) == offsetof(nvmlFieldValue_t, valueType));
static_assert(offsetof(Field, status) == offsetof(nvmlFieldValue_t, nvmlReturn));
static_assert(offsetof(Field, value) == offsetof(nvmlFieldValue_t, value));
static_assert(ConfidentialSettings().version == nvmlSystemConfComputeSettings_v1);
static_assert(offsetof(ConfidentialSettings, feature) ==
              offsetof(nvmlSystemConfComputeSettings_t, ccFeature));
static_assert(offsetof(ConfidentialSettings, multi_gpu) ==
              offsetof(nvmlSystemConfComputeSettings_t, multiGpuMode));
static_assert(sizeof(PciInfo) == sizeof(nvmlPciInfo_t));
static_assert(offsetof(PciInfo, domain) == offsetof(nvmlPciInfo_t, domain));
static_assert(offsetof(PciInfo, device) == offsetof(nvmlPciInfo_t, device));
static_assert(Memory().version == nvmlMemory_v2);
static_assert(offsetof(Memory, reserved) == offsetof(nvmlMemory_v2_t, reserved));
static_assert(offsetof(Memory, free) == offsetof(nvmlMemory_v2_t, free));
static_assert(sizeof(OlderMemory) == sizeof(nvmlMemory_t));
static_assert(offsetof(OlderMemory, free) == offsetof(nvmlMemory_t, free));
static_assert(sizeof(Utilisation) == sizeof(nvmlUtilization_t));
static_assert(sizeof(Process) == sizeof(nvmlProcessInfo_t));
static_assert(kTimeout == NVML_ERROR_TIMEOUT && kXidEvent == nvmlEventTypeXidCriticalError);
static_assert(sizeof(Event) == sizeof(nvmlEventData_t));
static_assert(offsetof(Event, xid) == offsetof(nvmlEventData_t, eventData));

constexpr const char* kChecked[] = {
    IKBENCH_CHECKED(init, nvmlInit),
    IKBENCH_CHECKED(error_text, nvmlErrorString),
    IKBENCH_CHECKED(driver_version, nvmlSystemGetDriverVersion),
    IKBENCH_CHECKED(device_at, nvmlDeviceGetHandleByPciBusId),
    IKBENCH_CHECKED(generation, nvmlDeviceGetCurrPcieLinkGeneration),
    IKBENCH_CHECKED(width, nvmlDeviceGetCurrPcieLinkWidth),
    IKBENCH_CHECKED(max_generation, nvmlDeviceGetMaxPcieLinkGeneration),
    IKBENCH_CHECKED(max_width, nvmlDeviceGetMaxPcieLinkWidth),
    IKBENCH_CHECKED(peer_status, nvmlDeviceGetP2PStatus),
    IKBENCH_CHECKED(replays, nvmlDeviceGetPcieReplayCounter),
    IKBENCH_CHECKED(ecc_errors, nvmlDeviceGetTotalEccErrors),
    IKBENCH_CHECKED(clock_events, nvmlDeviceGetCurrentClocksEventReasons),
    IKBENCH_CHECKED(throttle_reasons, nvmlDeviceGetCurrentClocksThrottleReasons),
    IKBENCH_CHECKED(remapped_rows, nvmlDeviceGetRemappedRows),
    IKBENCH_CHECKED(ecc_mode, nvmlDeviceGetEccMode),
    IKBENCH_CHECKED(fields, nvmlDeviceGetFieldValues),
    IKBENCH_CHECKED(nvlink_state, nvmlDeviceGetNvLinkState),
    IKBENCH_CHECKED(virtualisation, nvmlDeviceGetVirtualizationMode),
    IKBENCH_CHECKED(confidential, nvmlSystemGetConfComputeSettings),
    IKBENCH_CHECKED(cuda_version, nvmlSystemGetCudaDriverVersion),
    IKBENCH_CHECKED(device_count, nvmlDeviceGetCount),
    IKBENCH_CHECKED(device, nvmlDeviceGetHandleByIndex),
    IKBENCH_CHECKED(pci_info, nvmlDeviceGetPciInfo),
    IKBENCH_CHECKED(name, nvmlDeviceGetName),
    IKBENCH_CHECKED(compute_capability, nvmlDeviceGetCudaComputeCapability),
    IKBENCH_CHECKED(common_ancestor, nvmlDeviceGetTopologyCommonAncestor),
    IKBENCH_CHECKED(memory, nvmlDeviceGetMemoryInfo_v2),
    IKBENCH_CHECKED(older_memory, nvmlDeviceGetMemoryInfo),
    IKBENCH_CHECKED(p_state, nvmlDeviceGetPerformanceState),
    IKBENCH_CHECKED(persistence, nvmlDeviceGetPersistenceMode),
    IKBENCH_CHECKED(compute_mode, nvmlDeviceGetComputeMode),
    IKBENCH_CHECKED(mig_mode, nvmlDeviceGetMigMode),
    IKBENCH_CHECKED(clock, nvmlDeviceGetClock),
    IKBENCH_CHECKED(max_clock, nvmlDeviceGetMaxClockInfo),
    IKBENCH_CHECKED(power_limit, nvmlDeviceGetEnforcedPowerLimit),
    IKBENCH_CHECKED(create_event_set, nvmlEventSetCreate),
    IKBENCH_CHECKED(register_events, nvmlDeviceRegisterEvents),
    IKBENCH_CHECKED(wait_for_event, nvmlEventSetWait_v2),
    IKBENCH_CHECKED(free_event_set, nvmlEventSetFree),
    IKBENCH_CHECKED(power, nvmlDeviceGetPowerUsage),
    IKBENCH_CHECKED(energy, nvmlDeviceGetTotalEnergyConsumption),
    IKBENCH_CHECKED(temperature, nvmlDeviceGetTemperature),
    IKBENCH_CHECKED(utilisation, nvmlDeviceGetUtilizationRates),
    IKBENCH_CHECKED(processes, nvmlDeviceGetComputeRunningProcesses),
};
// The header hides the older form of this one, which takes the same struct.
static_assert(kSameAbi<decltype(Api::older_processes)::Signature,
                       decltype(nvmlDeviceGetComputeRunningProcesses)>);
static_assert(std::size(kChecked) + 1 == kFunctionsIn<Api>);

}  // namespace
}  // namespace ikbench::platform::nvml
