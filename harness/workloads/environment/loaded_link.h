#pragma once

#include <ikbench/result.h>

#include "harness/platform/device/device.h"

namespace ikbench::environment {

/// Adds the narrowest link between the device and the CPU, as it is supported and as it runs. An
/// idle card slows its link down, so this copies to the device while it looks.
void report_link(platform::Device& device, Result& result);

}  // namespace ikbench::environment
