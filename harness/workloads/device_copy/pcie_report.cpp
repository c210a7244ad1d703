#include "harness/workloads/device_copy/pcie_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/platform/device/monitor.h"
#include "harness/platform/host.h"
#include "harness/workloads/device_copy/metrics.h"

namespace ikbench::device_copy {
namespace {

using platform::Hop;
using platform::HopKind;
using platform::PcieLink;

/// Packet headers keep every link below this share of its rate.
constexpr double kBestShare = 0.93;

/// "the link" for the device's own; any other is named by its lower end.
std::string describe(const Hop& hop, const Copier& copier) {
  if (hop.address == copier.device().facts().pci_address) return "the link";
  return "the link above " + hop.address;
}

/// As it is typed on a command line.
std::string option_for(PcieLink link) {
  return fmt::format("--set 'link={}'", to_lower(link.label()));
}

Json label_of(const std::optional<PcieLink>& link) {
  return link ? Json(link->label()) : Json();
}

bool has_hop(const PcieCopies& copies, HopKind kind) {
  return std::ranges::count(copies.hops, kind, &Hop::kind) > 0;
}

/// `link` for all the directions that are copied in at once.
Exact capacity_of(PcieLink link, const Settings& settings) {
  return {link.rate() * settings.copies_at_once(),
          link.label() + (settings.copies_at_once() == 2 ? " both ways" : "")};
}

void report_route(const std::vector<Hop>& hops, Result& result) {
  Json::array_t route;
  for (const Hop& hop : hops) {
    route.emplace_back(Json{{"address", hop.address},
                            {"kind", name_of(hop.kind)},
                            {"supported", label_of(hop.supported)},
                            {"under_load", label_of(hop.current)}});
  }
  result.effective["route"] = std::move(route);
  if (const Hop* slowest = narrowest(hops, &Hop::current)) {
    result.metrics[metric::link_gen] = Exact{static_cast<double>(slowest->current->generation)};
    result.metrics[metric::link_width] = Exact{static_cast<double>(slowest->current->width)};
  } else {
    result.metrics[metric::link_gen] = result.metrics[metric::link_width] =
        Missing{"neither sysfs nor the driver gives the state of the link"};
  }
}

/// The common links that are enough for the rate, and that it is healthy for.
std::vector<PcieLink> links_that_fit(double bandwidth) {
  std::vector<PcieLink> links;
  for (const int width : {16, 8, 4}) {
    for (int generation = 3; generation <= 6; ++generation) {
      const PcieLink link{generation, width};
      const double share = bandwidth / link.rate();
      if (share >= link.healthy_share() && share <= kBestShare) links.push_back(link);
    }
  }
  return links;
}

void report_unknown_limit(const PcieCopies& copies, Result& result) {
  const char* cause = has_hop(copies, HopKind::Tunnel)
                          ? "a USB4 or Thunderbolt tunnel does not say what it carries"
                      : platform::Monitor(copies.copier.device().facts()).is_virtual_gpu()
                          ? "a virtual GPU does not show its link"
                          : "neither sysfs nor the driver says what the link supports";
  std::string reason = fmt::format("{}; set `link` to the one that it should have", cause);
  if (const auto fitting = links_that_fit(copies.bandwidth);
      !fitting.empty() && copies.settings.has_known_floor()) {
    reason += fmt::format(" (the rate fits {})", option_for(fitting.front()));
  }
  result.metrics[metric::link_limit] = result.metrics[metric::healthy_share] = Missing{reason};
  result.doubts.push_back({metric::healthy_share, Verdict::NotRun, reason});
}

void report_source(const PcieCopies& copies, const Hop* weakest, Result& result) {
  const auto from = [&](const char* source, const std::string& limitation = "") {
    result.effective["link_source"] = source;
    if (!limitation.empty()) result.limitations.push_back(limitation);
  };
  if (copies.settings.link) return from("stated");
  if (weakest->wiring) {
    return from("known wiring", fmt::format("the limit is that of AWS's {} machines, which give "
                                            "each GPU {} lanes",
                                            *weakest->wiring, weakest->supported->width));
  }
  if (weakest->kind == HopKind::CloudPort)
    return from("cloud ports", "the limit is what the cloud's virtual ports say of the link");
  if (weakest->kind == HopKind::CardOnly)
    return from("card", "the limit is the card's own, since no real port shows above it");
  from("ports");
}

/// Whether another card of the same model has more lanes than this one.
bool has_wider_sibling(const PcieCopies& copies, int width) {
  const platform::DeviceFacts& own = copies.copier.device().facts();
  return std::ranges::any_of(copies.backend.cards(), [&](const platform::Device* card) {
    const platform::DeviceFacts& other = card->facts();
    const bool is_alike =
        other.name == own.name || (!own.pci_id.empty() && other.pci_id == own.pci_id);
    if (!is_alike || other.is_on_card_of(own)) return false;
    const std::vector<Hop> hops = platform::Monitor(other).hops();
    const Hop* slowest = narrowest(hops, &Hop::current);
    return slowest != nullptr && slowest->current->width > width;
  });
}

/// Whether a hop that runs below what it supports may have been built so.
bool may_be_built_so(const PcieCopies& copies, const Hop& hop) {
  if (copies.settings.link || !hop.supported) return false;
  if (hop.current->generation < hop.supported->generation && hop.is_generation_sure) return false;
  return hop.current->width >= hop.supported->width ||
         (!hop.is_width_sure && !has_wider_sibling(copies, hop.current->width));
}

/// Says how the route differs from the link expected of it, and whether it does.
bool report_shortfall(const PcieCopies& copies, PcieLink expected, Result& result) {
  const Hop* slowest = narrowest(copies.hops, &Hop::current);
  const auto lack = slowest != nullptr ? shortfall(*slowest->current, expected) : std::nullopt;
  if (!lack) return false;
  const PcieLink actual = *slowest->current;
  result.findings.push_back(
      fmt::format("{} runs at {}: {}", describe(*slowest, copies.copier), actual.label(), *lack));
  const bool is_slow_even_so = copies.settings.has_known_floor() &&
                               copies.bandwidth < actual.healthy_share() * actual.rate();
  if (!is_slow_even_so && may_be_built_so(copies, *slowest)) {
    result.doubts.push_back(
        {metric::link_limit, Verdict::Fail,
         fmt::format("this machine hides its slot, which may be built so. If it is, give {}; if it "
                     "should be more, {}",
                     option_for(actual), option_for(expected))});
  }
  return true;
}

void report_weaker_parts(const PcieCopies& copies, PcieLink expected, Result& result) {
  const Hop* weakest = narrowest(copies.hops, &Hop::supported);
  if (weakest != nullptr && weakest->supported->rate() < expected.rate()) {
    result.findings.push_back(fmt::format("{} supports no more than {}",
                                          describe(*weakest, copies.copier),
                                          weakest->supported->label()));
  }
  const auto own = std::ranges::find_if(
      copies.hops, [](const Hop& hop) { return hop.kind != HopKind::Internal; });
  if (own == copies.hops.end() || own->wiring) return;
  if (const auto card = own->lower_end_supports; card && card->rate() > expected.rate()) {
    result.limitations.push_back(
        fmt::format("the card supports {} but is held only to {}; set `link` to expect more",
                    card->label(), expected.label()));
  }
}

/// For a link that looks whole: what else can hold the copies back.
void report_hidden_causes(const PcieCopies& copies, PcieLink expected, Result& result) {
  if (copies.settings.involves_host() && platform::is_gvisor()) {
    result.doubts.push_back(
        {metric::bandwidth, Verdict::Fail,
         "gVisor hides the NUMA nodes, so host memory may be far from the GPU: bind the sandbox to "
         "the GPU's node, or measure outside it"});
  }
  if (platform::is_confidential_computing()) {
    const char* reason = "confidential computing is on, and encrypts each copy through the CPU";
    result.limitations.emplace_back(reason);
    result.metrics[metric::healthy_share] = Missing{reason, false};
    return;
  }
  const bool is_slow = copies.settings.has_known_floor() &&
                       copies.bandwidth < expected.healthy_share() * expected.rate();
  const std::vector<PcieLink> fitting = links_that_fit(copies.bandwidth);
  if (is_slow && !fitting.empty() && has_hop(copies, HopKind::CardOnly) && !copies.settings.link &&
      copies.settings.size >= kLargeCopy) {
    result.findings.push_back(fmt::format(
        "the rate fits {}, which may be a link above the card that this machine hides; if it is "
        "built so, give {}",
        fitting.front().label(), option_for(fitting.front())));
  }
}

}  // namespace

void report_pcie(const PcieCopies& copies, Result& result) {
  const Settings& settings = copies.settings;
  report_route(copies.hops, result);
  result.effective["confidential"] = platform::is_confidential_computing();

  // The negotiated link is never the one expected, since that would excuse a degraded one.
  const Hop* weakest = narrowest(copies.hops, &Hop::supported);
  const Hop* lowest = narrowest(copies.hops, &Hop::ceiling);
  if (lowest != nullptr && copies.copier.peer_route() != platform::PeerRoute::Direct) {
    // An unknown hypervisor may have made up a port's figures, so a suite may vouch for more.
    const PcieLink most =
        std::ranges::max(*lowest->ceiling, settings.link.value_or(PcieLink()), {}, &PcieLink::rate);
    const Exact capacity = capacity_of(most, settings);
    result.ceilings.push_back({metric::bandwidth, capacity.value, capacity.label + " can carry"});
  }
  if (!settings.link && (weakest == nullptr || has_hop(copies, HopKind::Tunnel)))
    return report_unknown_limit(copies, result);

  const PcieLink expected = settings.link ? *settings.link : *weakest->supported;
  result.effective["link"] = expected.label();
  result.metrics[metric::link_limit] = capacity_of(expected, settings);
  result.metrics[metric::healthy_share] = healthy_share_for(settings, expected.healthy_share());
  report_source(copies, weakest, result);
  if (!report_shortfall(copies, expected, result)) report_hidden_causes(copies, expected, result);
  report_weaker_parts(copies, expected, result);
}

Reading healthy_share_for(const Settings& settings, double share) {
  if (settings.has_known_floor()) return Exact{share};
  return Missing{"it is known only for pinned `h2d` and `d2h` copies with no contention"};
}

}  // namespace ikbench::device_copy
