#pragma once

// How a workload lets a suite choose a device, and says which one it used.

#include <ikbench/parameters.h>
#include <ikbench/result.h>

#include <string>
#include <vector>

#include "harness/platform/device/backend.h"

namespace ikbench::platform {

namespace param {
/// It must be declared before `device`.
inline const Parameter<std::string> backend{
    {.name = "backend",
     .type = ParameterType::Choice,
     .help = "The library that drives the device. `auto` takes the first of CUDA, HIP, OpenCL and "
             "Level Zero that has a GPU, then an OpenCL CPU device. A named one is never swapped.",
     .default_value = kAutomaticBackend,
     .keywords = backend_names()}};
/// Its `all` is answered by device_numbers().
inline const Parameter<std::int64_t> device{
    {.name = "device",
     .type = ParameterType::Integer,
     .help = "The device, numbered from 0 as the back end shows them. `all` gives a case each, "
             "but none to integrated graphics beside a card.",
     .default_value = "0",
     .minimum = 0,
     .discovered_from = std::vector<std::string>{"backend"}}};
}  // namespace param

std::vector<std::string> device_numbers(const Backend& backend);

/// What `backend: auto` would take, or why it finds nothing.
Readiness readiness_of(Backends& backends);

/// Fills in the subject, the identity, and the effective back end and device.
void describe_device(const BackendChoice& choice, const Device& device, Result& result);

}  // namespace ikbench::platform
