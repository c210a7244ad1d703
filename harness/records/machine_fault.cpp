#include "harness/records/machine_fault.h"

#include <algorithm>
#include <string_view>

namespace ikbench::records {
namespace {

/// These name no file, program or server that a suite could get wrong.
constexpr std::string_view kDeviceWorkloads[] = {"device_copy", "environment", "pinned_limit"};
/// These read back what the memory or a disk holds, and quote no other program's words.
constexpr std::string_view kDataWorkloads[] = {"memory", "storage", "tensor_trace", "weights_load"};

/// A driver that is silent for so long has hung. A shorter time-out may just be too short.
constexpr Seconds kShortestHang{60};

}  // namespace

bool is_machine_fault(const CaseReport& report, const PlannedCase& planned) {
  if (report.status != Status::Error) return false;
  const auto says = [&](std::string_view words) {
    return report.reason.find(words) != std::string::npos;
  };
  if (std::ranges::count(kDataWorkloads, report.workload) > 0)
    return report.reason.starts_with("verification failed") || says("Input/output error");
  if (std::ranges::count(kDeviceWorkloads, report.workload) == 0) return false;
  if (says("timed out after"))
    return planned.sampling.timeout.value_or(kShortestHang) >= kShortestHang;
  // A wrong `link`, a job with too little memory, and mistakes of our own.
  return !says("so the measurement is wrong") && !says("for want of memory") &&
         !says("the workload's metric") && !says("its result cannot be recorded");
}

}  // namespace ikbench::records
