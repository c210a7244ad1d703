#pragma once

#include "harness/doctor/examination.h"

namespace ikbench::doctor {

/// NVML's answer, or else nvidia-smi's, or null.
const Json& nvidia_facts(const Answers& answers);

/// One entry for each GPU that any probe saw, joined on PCI address since no two of them number
/// devices alike. Its `state` is "usable", "withheld" (from this process, on purpose) or
/// "unusable", and the last two have a `reason` and perhaps a `fix`.
Json describe_devices(const Answers& answers);

}  // namespace ikbench::doctor
