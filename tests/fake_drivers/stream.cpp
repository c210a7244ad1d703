#include "tests/fake_drivers/stream.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <set>
#include <thread>

namespace fake {
namespace {

std::mutex peers_mutex;
std::set<std::pair<const Gpu*, const Gpu*>> enabled_peers;

bool has_peer_access(const Gpu* from, const Gpu* to) {
  const std::scoped_lock lock(peers_mutex);
  return enabled_peers.contains({from, to});
}

bool is_pageable(const Region& region) {
  return region.owner == nullptr;
}

}  // namespace

void Mark::wait() const {
  if (stream != nullptr) stream->finish_first(copies_before);
}

bool Mark::reached() const {
  return stream->finished_ >= copies_before;
}

double Stream::rate_between(const Region& to, const Region& from) const {
  const Machine& host = machine();
  if (to.gpu == from.gpu) return gpu_.local_rate;
  if (to.gpu != nullptr && from.gpu != nullptr) {
    const double link = std::min(to.gpu->rate, from.gpu->rate);
    if (!has_peer_access(from.gpu, to.gpu)) return link / 2;
    return is_fabric_between(*from.gpu, *to.gpu) ? host.fabric_rate : link;
  }
  const auto sharing = std::ranges::count_if(
      host.gpus, [this](const Gpu& gpu) { return &gpu == &gpu_ || gpu.busy_streams > 0; });
  const double own = to.gpu == nullptr && gpu_.d2h_rate > 0 ? gpu_.d2h_rate : gpu_.rate;
  return std::min(own, host.uplink_rate / static_cast<double>(sharing));
}

void Stream::enqueue(const Region& to, const Region& from, std::size_t size, double duration) {
  if (pending_.empty()) gpu_.add_busy_streams(1);
  clock_ += duration;
  pending_.push_back({to, from, size, clock_});
}

void Stream::compute(const std::function<double()>& work) {
  finish_first(finished_ + pending_.size());
  gpu_.note_work();
  const bool is_faulty = gpu_.is_faulty_by_now();
  const std::string fault = is_faulty ? gpu_.kernel_fault : "";
  require(fault != "fail", kLaunchFailed);
  while (fault == "hang") ::pause();
  const double duration = fault == "idle" ? kLatency : work();
  // As a copy of nothing, so that its marks too must be waited for.
  enqueue({}, {}, 0, duration / (is_faulty ? gpu_.sag : 1));
}

void Stream::copy(const Region& to, const Region& from, std::size_t size) {
  gpu_.note_work();
  require(!gpu_.broken, kEccUncorrectable);
  require(to.gpu == &gpu_ || from.gpu == &gpu_, kInvalidValue);
  const auto called = std::chrono::steady_clock::now();
  const double duration = kLatency + static_cast<double>(size) / rate_between(to, from);
  if (pending_.empty()) clock_ = std::max(clock_, gpu_.now.load());
  enqueue(to, from, size, duration);
  ++gpu_.copies;
  if (to.gpu != nullptr && to.gpu != &gpu_) ++to.gpu->arriving;
  if (is_pageable(to) || is_pageable(from)) {
    std::this_thread::sleep_until(called + std::chrono::duration<double>(2 * duration));
    wait();
  }
}

Mark Stream::mark() {
  if (pending_.empty()) clock_ = std::max(clock_, gpu_.now.load());
  return {shared_from_this(), finished_ + pending_.size(), clock_ * gpu_.timer_scale};
}

void Stream::wait() {
  finish_first(finished_ + pending_.size());
  for (const auto& [to, copy] : unseen_) std::memcpy(to, copy.from.bytes, copy.size);
  unseen_.clear();
}

void Stream::deliver(const Pending& copy) {
  const std::string fault = static_cast<double>(copy.size) == gpu_.fault_size ? gpu_.fault : "";
  if (fault == "crash") std::abort();
  if (fault == "hang") {
    for (;;) ::pause();
  }
  if (fault == "ecc") gpu_.broken = true;
  if (fault == "drop") return;
  const std::size_t size = copy.size - (fault == "truncate" ? 1 : 0);
  if (is_coherent_ || copy.to.gpu != nullptr) {
    std::memcpy(copy.to.bytes, copy.from.bytes, size);
  } else {
    unseen_[copy.to.bytes] = {copy.to, copy.from, size, copy.end};
  }
}

void Stream::finish_first(std::uint64_t copies) {
  Pending last{};
  for (; finished_ < copies; ++finished_) {
    Pending& next = pending_.front();
    // Repeating a copy changes nothing, and would only cost real time.
    const bool repeats = next.to.bytes == last.to.bytes && next.from.bytes == last.from.bytes &&
                         next.size == last.size;
    if (!repeats && next.size > 0) deliver(next);
    if (next.to.gpu != nullptr && next.to.gpu != &gpu_) --next.to.gpu->arriving;
    gpu_.now = std::max(gpu_.now.load(), next.end);
    last = std::move(next);
    pending_.pop_front();
    if (pending_.empty()) gpu_.add_busy_streams(-1);
  }
  require(!gpu_.broken, kEccUncorrectable);
}

Handles<std::shared_ptr<Stream>>& driver_streams() {
  static Handles<std::shared_ptr<Stream>> streams;
  return streams;
}

bool is_fabric_between(const Gpu& one, const Gpu& other) {
  const auto has_link = [](const Gpu& gpu) { return gpu.nvlinks_down < gpu.nvlinks; };
  return machine().peers == "fabric" && has_link(one) && has_link(other);
}

bool can_access_peer(const Gpu& from, const Gpu& to) {
  const std::string& peers = machine().peers;
  if (from.mig > 0 || to.mig > 0) return false;
  return peers == "one_way" ? from.index < to.index : &from != &to && peers != "none";
}

void enable_peer_access(const Gpu& from, const Gpu& to) {
  require(&from != &to, kInvalidDevice);
  require(can_access_peer(from, to), kPeerAccessUnsupported);
  const std::scoped_lock lock(peers_mutex);
  require(enabled_peers.emplace(&from, &to).second, kPeerAccessAlreadyEnabled);
}

void disable_peer_access(const Gpu& from, const Gpu& to) {
  const std::scoped_lock lock(peers_mutex);
  require(enabled_peers.erase({&from, &to}) == 1, kPeerAccessNotEnabled);
}

std::ptrdiff_t count_peers(const Gpu& from) {
  const std::scoped_lock lock(peers_mutex);
  return std::ranges::count_if(enabled_peers,
                               [&](const auto& pair) { return pair.first == &from; });
}

float milliseconds_between(const Mark& start, const Mark& end) {
  require(start.stream != nullptr && end.stream != nullptr, kInvalidHandle);
  require(&start.stream->gpu() == &end.stream->gpu(), kInvalidHandle);
  require(start.reached() && end.reached(), kNotReady);
  return static_cast<float>((end.time - start.time) * 1e3);
}

}  // namespace fake
