#include "harness/workloads/device_copy/link_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <thread>

#include "harness/platform/device/monitor.h"

namespace ikbench::device_copy {
namespace {

using namespace std::chrono_literals;
using platform::Attachment;
using platform::Hop;
using platform::PcieLink;
using platform::PeerRoute;

/// Why no PCIe figure applies to these copies, if none does.
std::optional<std::string> why_not_pcie(const Copier& copier, const Settings& settings) {
  const std::string prefix = "this is not a PCIe link: ";
  if (settings.direction == Direction::WithinDevice) {
    return prefix + "the copy stays in the device's memory";
  }
  if (copier.peer_route() == PeerRoute::Fabric) {
    return prefix + "NVLink or Infinity Fabric joins the two devices";
  }
  if (copier.peer_route() == PeerRoute::Direct && !settings.link) {
    return "the driver does not say whether PCIe joins the two devices; if so, set `link`";
  }
  switch (copier.device().facts().attachment) {
    case Attachment::Cpu: return prefix + "the device is the host's own CPU";
    case Attachment::Integrated: return prefix + "the GPU shares the host's memory";
    case Attachment::Coherent: return prefix + "NVLink joins the GPU to the CPU";
    case Attachment::Pcie: break;
  }
  return std::nullopt;
}

std::vector<Hop> read_route(const Copier& copier) {
  std::vector<Hop> hops = platform::Monitor(copier.device().facts()).hops();
  if (copier.peer() == nullptr) return hops;
  const std::vector<Hop> far_side = platform::Monitor(copier.peer()->facts()).hops();
  if (copier.peer_route() != PeerRoute::ThroughHost) return hops_between(hops, far_side);
  hops.insert(hops.end(), far_side.begin(), far_side.end());
  return hops;
}

/// A link that has been idle takes a moment to retrain, so a slow one is read a few times more.
std::vector<Hop> read_settled_route(const Copier& copier) {
  constexpr int kMostReadings = 5;
  const auto is_slow = [](const Hop& hop) {
    return hop.current && hop.supported && hop.current->rate() < hop.supported->rate();
  };
  for (int reading = 1;; ++reading) {
    std::vector<Hop> hops = read_route(copier);
    if (reading == kMostReadings || std::ranges::none_of(hops, is_slow)) return hops;
    std::this_thread::sleep_for(20ms);
  }
}

std::vector<Hop> read_route_under_load(Copier& copier) {
  copier.get_busy();
  auto reading = std::async(std::launch::async, read_settled_route, std::cref(copier));
  copier.stay_busy_until([&reading] { return reading.wait_for(0s) == std::future_status::ready; });
  return reading.get();
}

/// "the link" for the device's own; any other is named by its lower end.
std::string name_of(const Hop& hop, const Copier& copier) {
  if (hop.address == copier.device().facts().pci_address) return "the link";
  return "the link above " + hop.address;
}

Value label_of(const std::optional<PcieLink>& link) {
  return link ? Value(link->label()) : Value();
}

Value describe_route(const std::vector<Hop>& hops) {
  Value::List route;
  for (const Hop& hop : hops) {
    route.emplace_back(Value::Map{{"address", hop.address},
                                  {"supported", label_of(hop.supported)},
                                  {"under_load", label_of(hop.current)}});
  }
  return route;
}

/// `link` for all the directions that are copied in at once.
Exact capacity_of(PcieLink link, const Settings& settings) {
  return {link.rate() * settings.copies_at_once(),
          link.label() + (settings.copies_at_once() == 2 ? " both ways" : "")};
}

void report_negotiated(const Hop* slowest, Result& result) {
  if (slowest == nullptr) {
    result.metrics["link_gen"] = result.metrics["link_width"] =
        Missing{"neither sysfs nor the driver gives the state of the link"};
    return;
  }
  result.metrics["link_gen"] = Exact{static_cast<double>(slowest->current->generation)};
  result.metrics["link_width"] = Exact{static_cast<double>(slowest->current->width)};
}

/// Says how the route differs from the link expected of it.
void explain(const std::vector<Hop>& hops, PcieLink expected, const Copier& copier,
             Result& result) {
  if (const Hop* slowest = narrowest(hops, &Hop::current)) {
    if (const auto lack = shortfall(*slowest->current, expected)) {
      result.findings.push_back(fmt::format("{} runs at {}: {}", name_of(*slowest, copier),
                                            slowest->current->label(), *lack));
    }
  }
  const Hop* weakest = narrowest(hops, &Hop::supported);
  if (weakest != nullptr && weakest->supported->rate() < expected.rate()) {
    result.findings.push_back(fmt::format("{} supports no more than {}", name_of(*weakest, copier),
                                          weakest->supported->label()));
  }
  const auto card = hops.empty() ? std::nullopt : hops.front().lower_end_supports;
  if (card && card->rate() > expected.rate()) {
    result.limitations.push_back(
        fmt::format("the card supports {} but is held only to {}; set `link` to expect more",
                    card->label(), expected.label()));
  }
}

}  // namespace

void report_link(Copier& copier, const Settings& settings, Result& result) {
  if (const auto reason = why_not_pcie(copier, settings)) {
    for (const char* name : {"link_limit", "link_gen", "link_width"}) {
      result.metrics[name] = Missing{*reason};
    }
    if (copier.device().facts().uses_host_memory() && settings.involves_host()) {
      result.limitations.push_back(*reason);
    }
    return;
  }

  const std::vector<Hop> hops = read_route_under_load(copier);
  result.effective.set("route", describe_route(hops));
  report_negotiated(narrowest(hops, &Hop::current), result);

  // The negotiated link is never the one expected, since that would excuse a degraded one.
  const Hop* weakest = narrowest(hops, &Hop::supported);
  if (!settings.link && weakest == nullptr) {
    result.metrics["link_limit"] =
        Missing{"neither sysfs nor the driver says what the link supports; set `link`"};
    return;
  }
  const PcieLink expected = settings.link ? *settings.link : *weakest->supported;
  result.effective.set("link", expected.label());
  result.metrics["link_limit"] = capacity_of(expected, settings);
  explain(hops, expected, copier, result);

  if (weakest != nullptr) {
    // Hypervisors make up the figures of virtual ports, so a suite may vouch for a faster link.
    const Exact most =
        capacity_of(std::ranges::max(*weakest->supported, expected, {}, &PcieLink::rate), settings);
    result.ceilings.push_back({"bandwidth", most.value, most.label + " can carry"});
  }
}

}  // namespace ikbench::device_copy
