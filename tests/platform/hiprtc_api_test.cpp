#include "harness/platform/device/hiprtc.h"

#define __HIP_PLATFORM_AMD__
#include <hip/hiprtc.h>

#include "tests/platform/same_abi.h"

namespace ikbench::platform::hiprtc {
namespace {

static_assert(kSuccess == HIPRTC_SUCCESS);

constexpr const char* kChecked[] = {
    IKBENCH_CHECKED(create, hiprtcCreateProgram),
    IKBENCH_CHECKED(compile, hiprtcCompileProgram),
    IKBENCH_CHECKED(log_size, hiprtcGetProgramLogSize),
    IKBENCH_CHECKED(log, hiprtcGetProgramLog),
    IKBENCH_CHECKED(code_size, hiprtcGetCodeSize),
    IKBENCH_CHECKED(code, hiprtcGetCode),
    IKBENCH_CHECKED(destroy, hiprtcDestroyProgram),
};
static_assert(std::size(kChecked) == kFunctionsIn<Api>);

}  // namespace
}  // namespace ikbench::platform::hiprtc
