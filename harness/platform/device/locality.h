#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/platform/device/device.h"

namespace ikbench::platform {

/// Where a thread should run so that the host memory it first touches, or has a driver pin, is
/// near a device. From the wrong socket a copy can lose two thirds of its speed.
struct Locality {
  /// For a ThreadAffinity. All that we may use, if no node is nearer than another.
  std::vector<int> cpus;
  /// The node that the memory will come from, if that is the device's own.
  std::optional<int> node;
  /// Why the memory may be far from the device, on a machine where that is possible.
  std::optional<std::string> doubt;
};

Locality locality_of(const DeviceFacts& device);

}  // namespace ikbench::platform
