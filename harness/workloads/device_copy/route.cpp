#include "harness/workloads/device_copy/route.h"

#include <algorithm>
#include <future>
#include <thread>

#include "harness/platform/device/monitor.h"

namespace ikbench::device_copy {
namespace {

using namespace std::chrono_literals;
using platform::Hop;
using platform::PeerRoute;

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

}  // namespace

std::vector<Hop> read_route_under_load(Copier& copier) {
  copier.get_busy();
  auto reading = std::async(std::launch::async, read_settled_route, std::cref(copier));
  copier.stay_busy_until([&reading] { return reading.wait_for(0s) == std::future_status::ready; });
  return reading.get();
}

}  // namespace ikbench::device_copy
