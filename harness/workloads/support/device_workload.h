#pragma once

#include <ikbench/interface.h>

#include "harness/platform/device/selection.h"
#include "harness/workloads/support/device_health.h"

namespace ikbench::devices {

namespace param {
using namespace platform::param;
}

/// A workload that has the parameter `backend`, and perhaps `device` and `hardware_xids`.
class DeviceWorkload : public Workload {
 public:
  using Workload::Workload;

  std::vector<Problem> validate(const Parameters& parameters) const override;
  Readiness readiness() override { return platform::readiness_of(backends_); }
  /// For `device: all`.
  std::vector<std::string> discover(std::string_view parameter,
                                    const Parameters& parameters) override;

 protected:
  platform::BackendChoice choose_backend(const Parameters& parameters) {
    return backends_.choose(parameters[param::backend]);
  }

 private:
  platform::Backends backends_;
};

}  // namespace ikbench::devices
