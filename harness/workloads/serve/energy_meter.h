#pragma once

#include <ikbench/result.h>

#include <string>
#include <vector>

#include "harness/platform/device/nvml.h"

namespace ikbench::serve {

/// The energy of this machine's GPUs that are in use, if the servers are here too.
class EnergyMeter {
 public:
  /// Starts to measure.
  explicit EnergyMeter(const std::vector<std::string>& urls);
  void stop();

  /// Adds `gpu_power` and `energy_per_token`, to a result that has its other metrics.
  void describe(Result& result) const;

 private:
  /// In joules.
  platform::Known<double> read() const;

  std::vector<platform::NvmlDevice> gpus_;
  platform::Known<double> energy_;
  Clock::time_point start_;
  Seconds time_{0};
};

}  // namespace ikbench::serve
