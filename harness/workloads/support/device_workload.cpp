#include "harness/workloads/support/device_workload.h"

namespace ikbench::devices {

std::vector<Problem> DeviceWorkload::validate(const Parameters& parameters) const {
  if (hardware_xids_in(parameters)) return {};
  return {{{"hardware_xids"},
           "`hardware_xids` must hold whole numbers from 1 to 999",
           "write a list such as [48, 64, 79]"}};
}

std::vector<std::string> DeviceWorkload::discover(std::string_view /*parameter*/,
                                                  const Parameters& parameters) {
  return platform::device_numbers(choose_backend(parameters).backend);
}

}  // namespace ikbench::devices
