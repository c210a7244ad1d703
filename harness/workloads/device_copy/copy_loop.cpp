#include "harness/workloads/device_copy/copy_loop.h"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "harness/base/quantity.h"
#include "harness/platform/device/selection.h"
#include "harness/platform/topology.h"
#include "harness/stats/quantile.h"
#include "harness/stats/spread.h"
#include "harness/workloads/device_copy/contention.h"
#include "harness/workloads/device_copy/link_report.h"
#include "harness/workloads/device_copy/metrics.h"

namespace ikbench::device_copy {
namespace {

/// How many places on from a source its peer is, going round the devices.
std::ptrdiff_t peer_distance(const platform::Backend& backend,
                             const std::vector<platform::Device*>& ring, const Settings& settings) {
  if (ring.size() == 1)
    throw Inapplicable("a peer copy needs two devices, and " + backend.title + " shows one");
  if (settings.peer == settings.device) throw Skip("a device is not its own peer");
  if (settings.peer) return std::ranges::find(ring, &backend.device(*settings.peer)) - ring.begin();
  const auto other = std::ranges::find_if(ring, [&](const platform::Device* each) {
    return !each->facts().is_on_card_of(ring.front()->facts());
  });
  return other == ring.end() ? 1 : other - ring.begin();
}

/// The devices that may take part, starting with the one under test. Integrated graphics are among
/// them only if the suite names them.
std::vector<platform::Device*> ring_of(const platform::Backend& backend, const Settings& settings) {
  std::vector<platform::Device*> ring = backend.working_devices();
  const bool has_peer = settings.direction == Direction::Peer && settings.peer;
  for (const std::int64_t named : {settings.device, has_peer ? *settings.peer : settings.device}) {
    if (std::ranges::count(ring, &backend.device(named)) == 0)
      ring.push_back(&backend.device(named));
  }
  std::ranges::rotate(ring, std::ranges::find(ring, &backend.device(settings.device)));
  return ring;
}

}  // namespace

void require_peer_access(const platform::Device& device) {
  if (platform::Monitor(device.facts()).is_divided_by_mig())
    throw Inapplicable("a MIG instance has no peers");
}

CopyLoop::CopyLoop(platform::BackendChoice choice, const Settings& settings,
                   const CaseContext& context)
    : choice_(std::move(choice)),
      settings_(settings),
      health_(choice_.backend.device(settings.device).facts(), context.parameters) {
  health_.explaining([&] { make_copiers(context.seed); });
}

void CopyLoop::make_copiers(std::uint64_t seed) {
  const std::vector<platform::Device*> ring = ring_of(choice_.backend, settings_);
  const bool to_peer = settings_.direction == Direction::Peer;
  if (to_peer) require_peer_access(*ring.front());
  const auto distance =
      static_cast<std::size_t>(to_peer ? peer_distance(choice_.backend, ring, settings_) : 0);
  for (std::size_t place = 0; place < (settings_.contend ? ring.size() : 1); ++place) {
    copiers_.emplace_back(*ring[place], to_peer ? ring[(place + distance) % ring.size()] : nullptr,
                          settings_, seed++);
  }
}

void CopyLoop::run(benchmark::State& state) {
  const std::int64_t rounds = state.max_iterations;
  while (state.KeepRunningBatch(rounds)) {
    const std::vector<Seconds> times =
        health_.explaining([&] { return time_together(copiers_, rounds); });
    state.SetIterationTime(times.front().count());
    others_bandwidth_ = 0;
    for (std::size_t other = 1; other < times.size(); ++other) {
      others_bandwidth_ += settings_.traffic() * static_cast<double>(rounds) / times[other].count();
    }
  }
  health_.look();
}

Sample CopyLoop::describe_sample(Seconds time) {
  const double bandwidth = settings_.traffic() / time.count();
  if (links_) bandwidths_.push_back(bandwidth);
  return {{metric::bandwidth, bandwidth},
          {metric::copy_rate, settings_.bytes_delivered() / time.count()},
          {metric::total_bandwidth, bandwidth + others_bandwidth_}};
}

void CopyLoop::start_measuring() {
  for (Copier& copier : copiers_) copier.poison();
  health_.start_measuring();
  links_.emplace(health_);
}

void CopyLoop::finish(Result& result) {
  health_.explaining([&] { conclude(result); });
}

void CopyLoop::conclude(Result& result) {
  for (Copier& copier : copiers_) copier.verify();
  Copier& subject = copiers_.front();
  platform::describe_device(choice_, subject.device(), result);
  const auto link =
      report_link(choice_.backend, subject, settings_, stats::median(bandwidths_), result);
  if (settings_.watch) {
    const ThreadAffinity near_device(subject.locality().cpus);
    links_.value().watch(subject, *settings_.watch, link);
    subject.verify();
  }
  health_.report(result);
  links_.value().report(result);
  describe_method(result);
}

void CopyLoop::describe_method(Result& result) const {
  const Copier& subject = copiers_.front();
  const platform::DeviceFacts& device = subject.device().facts();
  result.effective["timer"] = settings_.timed_by_host() ? "host" : "device";
  result.effective["devices_copying"] = copiers_.size();
  if (subject.peer() != nullptr) result.effective["peer"] = subject.peer()->facts().index;
  if (settings_.involves_host()) result.effective["numa_node"] = subject.locality().node;

  const auto note_if = [&result](bool applies, const std::string& limitation) {
    if (applies) result.limitations.push_back(limitation);
  };
  note_if(settings_.involves_host() && subject.locality().doubt,
          "host memory may be far from the device: " + subject.locality().doubt.value_or(""));
  note_if(settings_.contend && copiers_.size() == 1, "there is no other device to contend with");
  note_if(settings_.size < kLargeCopy,
          "copies under 1 MiB show the cost of queueing them more than the speed of a link");
  note_if(settings_.direction == Direction::Bidirectional && settings_.timed_by_host(),
          "one thread queues both directions, and a driver may run pageable copies in turn");
  note_if(settings_.direction == Direction::WithinDevice &&
              settings_.size < 4 * device.cache_bytes.value_or(0),
          fmt::format("the size is under four times the device's {} cache, which may serve it",
                      format_bytes(static_cast<double>(device.cache_bytes.value_or(0)))));
  if (subject.peer_route() == platform::PeerRoute::ThroughHost) {
    result.findings.emplace_back("the devices have no peer access, so copies go through the host");
  }
}

}  // namespace ikbench::device_copy
