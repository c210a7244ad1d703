#include "harness/workloads/device_copy/link_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/platform/device/monitor.h"
#include "harness/workloads/device_copy/metrics.h"
#include "harness/workloads/device_copy/pcie_report.h"
#include "harness/workloads/device_copy/route.h"

namespace ikbench::device_copy {
namespace {

using platform::Attachment;
using platform::PcieLink;
using platform::PeerRoute;

/// A GH200 reaches 77% of its link to the device, and about 65% back.
constexpr double kHealthyShareOfC2c = 0.5;

/// Why no PCIe figure applies to these copies, if none does.
std::optional<Missing> why_not_pcie(const Copier& copier, const Settings& settings,
                                    double bandwidth) {
  const std::string prefix = "this is not a PCIe link: ";
  const platform::DeviceFacts& device = copier.device().facts();
  if (settings.direction == Direction::WithinDevice)
    return Missing{prefix + "the copy stays in the device's memory"};
  if (copier.peer() != nullptr && copier.peer()->facts().is_on_card_of(device))
    return Missing{prefix + "the two devices are parts of one card"};
  if (copier.peer_route() == PeerRoute::Fabric)
    return Missing{prefix + "NVLink or Infinity Fabric joins the two devices"};
  if (copier.peer_route() == PeerRoute::Direct) {
    if (!settings.link)
      return Missing{
          "the driver does not say whether PCIe joins the two devices; if so, set `link`"};
    if (bandwidth > settings.link->rate())
      return Missing{prefix + "the two devices are joined by something faster than `link`"};
  }
  switch (device.attachment) {
    case Attachment::Cpu: return Missing{prefix + "the device is the host's own CPU"};
    case Attachment::Integrated:
      // Beside a card that should have been measured instead, this must waive nothing.
      return Missing{prefix + "the GPU shares the host's memory", device.is_spare_graphics};
    case Attachment::Coherent: return Missing{prefix + "NVLink joins the GPU to the CPU"};
    case Attachment::Pcie: break;
  }
  return std::nullopt;
}

/// NVIDIA's figures for one direction.
std::optional<double> published_c2c_rate(const std::string& pci_id) {
  if (pci_id == "10de:2342" || pci_id == "10de:2348") return 450e9;  // GH200.
  if (pci_id == "10de:2941" || pci_id == "10de:31c2") return 225e9;  // GB200 and GB300.
  return std::nullopt;
}

void report_c2c(const platform::DeviceFacts& device, const Settings& settings, Result& result) {
  const platform::Known<platform::ChipLinks> answer = platform::Monitor(device).chip_links();
  const std::optional<platform::ChipLinks> links = platform::if_known(answer);
  const std::optional<double> published = published_c2c_rate(device.pci_id);
  // NVML may count links that are never used, so only the published rate shows one to be lost.
  const bool has_lost_links =
      links && published && links->states.up < links->states.all && links->rate < 0.95 * *published;
  const bool is_published = !links || has_lost_links;
  const std::optional<double> rate = is_published ? published : links->rate;
  if (!rate) {
    result.metrics[metric::link_limit] = result.metrics[metric::healthy_share] = Missing{
        "this is not a PCIe link: NVLink joins the GPU to the CPU, and its speed is "
        "unknown (" +
        std::get<Missing>(answer).reason + ")"};
    return;
  }
  const Exact limit{*rate * settings.copies_at_once(),
                    settings.copies_at_once() == 2 ? "NVLink-C2C both ways" : "NVLink-C2C"};
  result.metrics[metric::link_limit] = limit;
  result.metrics[metric::healthy_share] = healthy_share_for(settings, kHealthyShareOfC2c);
  result.effective["link"] = "NVLink-C2C";
  result.effective["link_source"] = is_published ? "published" : "driver";
  if (settings.link)
    result.limitations.emplace_back("`link` names a PCIe link, so it does not apply");
  if (!links) {
    result.limitations.emplace_back("the limit is the published one, since NVML does not give it");
    return;
  }
  result.ceilings.push_back({metric::bandwidth, limit.value, limit.label + " can carry"});
  if (!has_lost_links) return;
  const auto [up, all] = links->states;
  const std::string loss = fmt::format("only {} of the {} links to the CPU are up", up, all);
  result.findings.push_back(loss);
  result.checks.push_back({"no link to the CPU is down", Verdict::Fail, loss});
}

}  // namespace

std::optional<PcieLink> report_link(const platform::Backend& backend, Copier& copier,
                                    const Settings& settings, double bandwidth, Result& result) {
  const platform::DeviceFacts& device = copier.device().facts();
  if (const auto reason = why_not_pcie(copier, settings, bandwidth)) {
    for (const MetricSpec& spec :
         {metric::link_limit, metric::healthy_share, metric::link_gen, metric::link_width})
      result.metrics[spec] = *reason;
    if (!settings.involves_host()) return std::nullopt;
    if (device.uses_host_memory()) result.limitations.push_back(reason->reason);
    if (device.attachment == Attachment::Coherent) report_c2c(device, settings, result);
    return std::nullopt;
  }
  const PcieCopies copies{backend, copier, settings, read_route_under_load(copier), bandwidth};
  report_pcie(copies, result);
  const auto own = std::ranges::find_if(
      copies.hops, [](const platform::Hop& hop) { return hop.current.has_value(); });
  return own == copies.hops.end() ? settings.link : own->current;
}

}  // namespace ikbench::device_copy
