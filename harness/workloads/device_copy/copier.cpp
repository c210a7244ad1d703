#include "harness/workloads/device_copy/copier.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/platform/memory_budget.h"
#include "harness/platform/topology.h"

namespace ikbench::device_copy {

Copier::Copier(platform::Device& device, platform::Device* peer, const Settings& settings,
               std::uint64_t seed)
    : device_(device),
      peer_(peer),
      settings_(settings),
      locality_(platform::locality_of(device.facts())) {
  const ThreadAffinity near_device(locality_.cpus);
  if (peer_ != nullptr) peer_link_ = device_.connect_to(*peer_);
  require_host_memory();

  const Memory host = settings_.pinned ? Memory::Pinned : Memory::Pageable;
  switch (settings_.direction) {
    case Direction::HostToDevice: add_lane("h2d", host, Memory::Device, seed); break;
    case Direction::DeviceToHost: add_lane("d2h", Memory::Device, host, seed); break;
    case Direction::Bidirectional:
      add_lane("h2d", host, Memory::Device, seed);
      add_lane("d2h", Memory::Device, host, ~seed);
      break;
    case Direction::WithinDevice: add_lane("d2d", Memory::Device, Memory::Device, seed); break;
    case Direction::Peer: add_lane("peer", Memory::Device, Memory::Device, seed); break;
  }
  // The destinations get their pages now: near the device, and before the next device asks how
  // much memory is left.
  enqueue_round({});
  drain();
}

void Copier::require_host_memory() const {
  int buffers = settings_.involves_host() ? 1 : 0;
  if (device_.facts().uses_host_memory()) buffers = 2;
  platform::require_memory(settings_.bytes_delivered() * buffers);
}

void Copier::add_lane(const char* name, Memory from, Memory to, std::uint64_t seed) {
  lanes_.push_back({.name = name,
                    .pattern = Pattern(seed),
                    .source = Buffer(device_, from, settings_.size),
                    .destination = Buffer(peer_ != nullptr ? *peer_ : device_, to, settings_.size),
                    .stream = device_.make_stream()});
  lanes_.back().source.fill(lanes_.back().pattern);
}

void Copier::enqueue_round(platform::Marks marks) {
  for (const Lane& lane : lanes_) {
    lane.stream->enqueue(
        {.to = lane.destination.place(), .from = lane.source.place(), .size = settings_.size},
        marks);
  }
}

void Copier::enqueue_marked_rounds(std::int64_t rounds) {
  for (std::int64_t round = 1; round <= rounds; ++round) {
    enqueue_round({.start = round == 1, .end = round == rounds});
  }
}

void Copier::wait_for_marks() {
  for (const Lane& lane : lanes_) lane.stream->wait_for_end();
}

void Copier::drain() {
  for (const Lane& lane : lanes_) lane.stream->drain();
}

Seconds Copier::measure(std::int64_t rounds, bool stay_busy) {
  if (settings_.timed_by_host()) {
    drain();
    const auto start = Clock::now();
    for (std::int64_t round = 0; round < rounds; ++round) enqueue_round({});
    drain();
    const Seconds elapsed = Clock::now() - start;
    if (stay_busy) enqueue_round({});
    return elapsed;
  }

  enqueue_marked_rounds(rounds);
  if (stay_busy) enqueue_round({});
  wait_for_marks();
  // From the earliest start to the latest end: two directions that took turns get no credit.
  Seconds span{0};
  for (const Lane& first : lanes_) {
    for (const Lane& last : lanes_) {
      span = std::max(span, last.stream->time_since_start_of(*first.stream));
    }
  }
  if (span <= Seconds(0) || !std::isfinite(span.count())) {
    throw std::runtime_error(
        fmt::format("the clock of device {} gave its copies no duration", device_.facts().index));
  }
  return span;
}

Seconds Copier::time_rounds(std::int64_t rounds) {
  return measure(rounds, false);
}

void Copier::get_busy() {
  enqueue_round({});
}

Seconds Copier::time_rounds_and_stay_busy(std::int64_t rounds) {
  return measure(rounds, true);
}

void Copier::stay_busy_until(const std::function<bool()>& done) {
  while (!done()) {
    enqueue_marked_rounds(1);
    enqueue_round({});
    wait_for_marks();
  }
  drain();
}

void Copier::poison() {
  drain();
  for (Lane& lane : lanes_) lane.destination.fill(lane.pattern.inverted());
}

void Copier::verify() {
  // Under HIP, waiting for an event need not show the host what was copied to its pinned memory.
  drain();
  for (const Lane& lane : lanes_) {
    if (const auto offset = lane.destination.find_mismatch(lane.pattern)) {
      throw std::runtime_error(fmt::format(
          "the {} copy on device {} did not deliver its data: the first wrong byte is at offset {} "
          "of {}",
          lane.name, device_.facts().index, *offset, settings_.size));
    }
  }
}

}  // namespace ikbench::device_copy
