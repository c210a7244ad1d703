#pragma once

// How a workload lets a suite choose a device, and says which one it used.

#include <string>
#include <vector>

#include "harness/platform/device/backend.h"
#include "harness/types/declaration.h"
#include "harness/types/result.h"

namespace ikbench::platform {

/// `backend`, which must be declared before `device`.
ParameterSpec backend_parameter();
/// `device`, whose `all` is answered by device_numbers().
ParameterSpec device_parameter();

std::vector<std::string> device_numbers(const Backend& backend);

/// What `backend: auto` would take, or why it finds nothing.
Readiness readiness_of(Backends& backends);

/// Fills in the subject, the identity, and the effective back end and device.
void describe_device(const BackendChoice& choice, const Device& device, Result& result);

}  // namespace ikbench::platform
