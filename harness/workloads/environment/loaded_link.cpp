#include "harness/workloads/environment/loaded_link.h"

#include <fmt/format.h>

#include <cstring>

#include "harness/base/quantity.h"
#include "harness/platform/device/monitor.h"
#include "harness/workloads/environment/metrics.h"

namespace ikbench::environment {
namespace {

using namespace std::chrono_literals;
using platform::Hop;
using platform::PcieLink;

/// A link that has been idle takes a moment to retrain, so a slow one is read again.
std::vector<Hop> hops_under_load(platform::Device& device, const platform::Monitor& monitor) {
  constexpr std::size_t kSize = 16 << 20;
  constexpr int kCopies = 16;
  const platform::Handle host = device.allocate_pinned(kSize);
  const platform::Handle own = device.allocate(kSize);
  std::memset(host.get(), 1, kSize);
  const auto stream = device.make_stream();
  const auto deadline = Clock::now() + 300ms;
  while (true) {
    for (int i = 0; i < kCopies; ++i)
      stream->enqueue({{&device, own.get()}, {nullptr, host.get()}, kSize}, {});
    std::vector<Hop> hops = monitor.hops();
    stream->drain();
    const Hop* slowest = narrowest(hops, &Hop::current);
    const Hop* weakest = narrowest(hops, &Hop::supported);
    if (slowest == nullptr || weakest == nullptr ||
        slowest->current->rate() >= weakest->supported->rate() || Clock::now() > deadline) {
      return hops;
    }
  }
}

void report(const std::string& prefix, const platform::Known<PcieLink>& link, Result& result) {
  const auto* known = std::get_if<PcieLink>(&link);
  for (const auto& [name, part] :
       {std::pair("link_gen", &PcieLink::generation), {"link_width", &PcieLink::width}}) {
    result.metrics[prefix + name] = known == nullptr ? Reading(std::get<Missing>(link))
                                                     : Exact{static_cast<double>(known->*part)};
  }
}

}  // namespace

void report_link(platform::Device& device, Result& result) {
  const bool is_pcie = device.facts().attachment == platform::Attachment::Pcie;
  const Missing unknown{is_pcie ? "neither sysfs nor the driver gives the state of the link"
                                : "this device is not joined to the host by PCIe"};
  for (const char* prefix : {"", "max_"}) report(prefix, unknown, result);
  if (!is_pcie) return;
  const platform::Monitor monitor(device.facts());
  const std::vector<Hop> idle = monitor.hops();
  const Hop* weakest = narrowest(idle, &Hop::supported);
  if (weakest != nullptr) report("max_", *weakest->supported, result);
  try {
    const std::vector<Hop> hops = hops_under_load(device, monitor);
    const Hop* slowest = narrowest(hops, &Hop::current);
    if (slowest == nullptr) return;
    report("", *slowest->current, result);
    if (const auto lack =
            weakest != nullptr ? shortfall(*slowest->current, *weakest->supported) : std::nullopt) {
      result.findings.push_back(fmt::format("the link above {} runs at {}: {}", slowest->address,
                                            slowest->current->label(), *lack));
    }
  } catch (const std::runtime_error& error) {
    // A sick device's other facts are the ones most worth having.
    report("", Missing{fmt::format("nothing could be copied to load the link: {}", error.what())},
           result);
  }
}

}  // namespace ikbench::environment
