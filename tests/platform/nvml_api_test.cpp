#include "harness/platform/device/nvml_api.h"

#include <nvml.h>

// The older name for clock events is called on purpose.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#include "tests/platform/same_abi.h"

namespace ikbench::platform::nvml {
namespace {

static_assert(kSuccess == NVML_SUCCESS);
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
};
static_assert(std::size(kChecked) == kFunctionsIn<Api>);

}  // namespace
}  // namespace ikbench::platform::nvml
