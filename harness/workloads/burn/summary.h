#pragma once

// From what each device did in a burn to the case's result.

#include <ikbench/result.h>

#include <optional>
#include <string>
#include <vector>

#include "harness/platform/device/device.h"
#include "harness/workloads/burn/burner.h"

namespace ikbench::burn {

struct DeviceLog {
  const platform::DeviceFacts* device;
  Progress progress;
  Timeline clock;
  Timeline power;
  Timeline temperature;
  /// What its Health reports.
  Result health;
  /// Why it did not last, with its number.
  std::optional<std::string> failure;
};

/// Adds a child for each device, the worst of their figures, and the charts.
void summarise(const std::vector<DeviceLog>& logs, Result& result);

}  // namespace ikbench::burn
