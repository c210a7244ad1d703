#include "harness/workloads/environment/nvlink_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/platform/device/monitor.h"
#include "harness/workloads/environment/metrics.h"

namespace ikbench::environment {
namespace {

/// Up to Volta, links join GPUs directly, and a virtual machine may lack the GPU at the other end.
constexpr double kMostDirectLinks = 6;

/// The most NVLinks that are up on a card of this model.
double most_up(const platform::Backend& backend, const platform::DeviceFacts& device) {
  double most = 0;
  for (const platform::Device* card : backend.cards()) {
    if (card->facts().name != device.name) continue;
    const auto states =
        platform::if_known(platform::NvmlDevice(card->facts().pci_address).nvlinks());
    if (states) most = std::max<double>(most, states->up);
  }
  return most;
}

}  // namespace

void report_nvlinks(const platform::Backend& backend, const platform::DeviceFacts& device,
                    const platform::GpuFacts& facts, Result& result) {
  const auto down = optional_number(facts["nvlinks_down"]);
  if (!down) {
    result.metrics[metric::unused_nvlinks] = Missing{facts.reason_for("nvlinks_down")};
    return;
  }
  const bool is_mig = facts["mig"] == true;
  if (*down > 0 && (is_mig || backend.cards().size() == 1)) {
    result.metrics[metric::nvlinks_down] = result.metrics[metric::unused_nvlinks] =
        Missing{is_mig ? "MIG switches the card's NVLinks off"
                       : "there is no other GPU for NVLink to reach",
                false};
    return;
  }

  const double up = as_number(facts["nvlinks_up"]);
  const double most = most_up(backend, device);
  const bool is_behind = up < most;
  const double unused = is_behind                            ? std::max(up + *down - most, 0.0)
                        : platform::has_usual_nvlinks(facts) ? *down
                                                             : 0;
  result.metrics[metric::unused_nvlinks] = Exact{unused};
  if (is_behind) {
    result.findings.push_back(
        fmt::format("{} of its NVLinks are up, and {} on another card of its model", up, most));
  }
  const bool may_be_cut_off =
      facts["virtualisation"] == "pass-through" && up + *down <= kMostDirectLinks;
  if (*down > unused && (!is_behind || up == 0 || may_be_cut_off)) {
    result.doubts.push_back(
        {metric::unused_nvlinks, Verdict::Fail,
         fmt::format("a bridge, or the GPU at the other end, may be absent. If so, give --set "
                     "spare_nvlinks={}; if not, --set spare_nvlinks={}",
                     *down, unused)});
  }
}

}  // namespace ikbench::environment
