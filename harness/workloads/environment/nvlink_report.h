#pragma once

#include <ikbench/result.h>

#include "harness/platform/device/backend.h"
#include "harness/platform/device/gpu_facts.h"

namespace ikbench::environment {

/// Adds `unused_nvlinks`: how many of the device's NVLinks may be down on a healthy machine.
/// `facts` are the device's.
void report_nvlinks(const platform::Backend& backend, const platform::DeviceFacts& device,
                    const platform::GpuFacts& facts, Result& result);

}  // namespace ikbench::environment
