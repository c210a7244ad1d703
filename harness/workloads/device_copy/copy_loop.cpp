#include "harness/workloads/device_copy/copy_loop.h"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <utility>

#include "harness/platform/device/selection.h"
#include "harness/workloads/device_copy/contention.h"
#include "harness/workloads/device_copy/link_report.h"

namespace ikbench::device_copy {
namespace {

/// Below this, a copy takes about as long as the call that queues it.
constexpr std::size_t kSmallCopy = 1 << 20;

/// How many places on from a source its peer is, going round the devices.
std::int64_t peer_distance(const platform::Backend& backend, const Settings& settings) {
  const auto count = std::ssize(backend.devices);
  if (count == 1) throw Skip("a peer copy needs two devices, and " + backend.title + " shows one");
  if (!settings.peer) return 1;
  if (*settings.peer == settings.device) throw Skip("a device is not its own peer");
  return backend.device(*settings.peer).facts().index - settings.device + count;
}

}  // namespace

CopyLoop::CopyLoop(platform::BackendChoice choice, const Settings& settings, std::uint64_t seed)
    : choice_(std::move(choice)), settings_(settings) {
  const platform::Backend& backend = choice_.backend;
  const std::int64_t first = backend.device(settings_.device).facts().index;
  const auto count = std::ssize(backend.devices);
  const auto after_first = [&](std::int64_t places) {
    return &backend.device((first + places) % count);
  };
  const bool to_peer = settings_.direction == Direction::Peer;
  const std::int64_t distance = to_peer ? peer_distance(backend, settings_) : 0;
  for (std::int64_t place = 0; place < (settings_.contend ? count : 1); ++place) {
    copiers_.emplace_back(*after_first(place), to_peer ? after_first(place + distance) : nullptr,
                          settings_, seed++);
  }
}

void CopyLoop::run(benchmark::State& state) {
  const std::int64_t rounds = state.max_iterations;
  while (state.KeepRunningBatch(rounds)) {
    const std::vector<Seconds> times = time_together(copiers_, rounds);
    state.SetIterationTime(times.front().count());
    others_bandwidth_ = 0;
    for (std::size_t other = 1; other < times.size(); ++other) {
      others_bandwidth_ += settings_.traffic() * static_cast<double>(rounds) / times[other].count();
    }
  }
  if (health_) health_->look();
}

Sample CopyLoop::describe_sample(Seconds time) {
  const double bandwidth = settings_.traffic() / time.count();
  return {{"bandwidth", bandwidth},
          {"copy_rate", settings_.bytes_delivered() / time.count()},
          {"total_bandwidth", bandwidth + others_bandwidth_}};
}

void CopyLoop::start_measuring() {
  for (Copier& copier : copiers_) copier.poison();
  health_.emplace(copiers_.front().device().facts());
}

void CopyLoop::finish(Result& result) {
  for (Copier& copier : copiers_) copier.verify();
  Copier& subject = copiers_.front();
  platform::describe_device(choice_, subject.device(), result);
  report_link(subject, settings_, result);
  health_.value().report(result);
  describe_method(result);
}

void CopyLoop::describe_method(Result& result) const {
  const Copier& subject = copiers_.front();
  const platform::DeviceFacts& device = subject.device().facts();
  result.effective.set("timer", settings_.timed_by_host() ? "host" : "device");
  result.effective.set("devices_copying", copiers_.size());
  if (subject.peer() != nullptr) result.effective.set("peer", subject.peer()->facts().index);
  if (settings_.involves_host()) result.effective.set("numa_node", subject.locality().node);

  const auto note_if = [&result](bool applies, const std::string& limitation) {
    if (applies) result.limitations.push_back(limitation);
  };
  note_if(settings_.involves_host() && subject.locality().doubt,
          "host memory may be far from the device: " + subject.locality().doubt.value_or(""));
  note_if(settings_.contend && copiers_.size() == 1, "there is no other device to contend with");
  note_if(settings_.size < kSmallCopy,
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
