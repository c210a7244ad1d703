#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "harness/platform/device/device.h"
#include "harness/platform/device/locality.h"
#include "harness/workloads/device_copy/buffer.h"
#include "harness/workloads/device_copy/settings.h"

namespace ikbench::device_copy {

/// One device's part in a case: its buffers, and a stream for each direction that it copies in.
/// A *round* is one copy on each stream.
class Copier {
 public:
  /// `peer` is the destination of a peer copy, and otherwise null. Throws Skip if there is no room.
  Copier(platform::Device& device, platform::Device* peer, const Settings& settings,
         std::uint64_t seed);

  platform::Device& device() const { return device_; }
  platform::Device* peer() const { return peer_; }
  std::optional<platform::PeerRoute> peer_route() const {
    return peer_ != nullptr ? std::optional(peer_link_.route) : std::nullopt;
  }
  const platform::Locality& locality() const { return locality_; }

  /// From the start of the first of `rounds` to the end of the last.
  Seconds time_rounds(std::int64_t rounds);

  // These three leave the link no pause from the first call until the last returns.

  /// Queues an untimed round.
  void get_busy();
  /// As time_rounds, with an untimed round queued behind.
  Seconds time_rounds_and_stay_busy(std::int64_t rounds);
  /// Goes on copying until `done`, and then waits for the last copy.
  void stay_busy_until(const std::function<bool()>& done);

  /// Makes every bit of each destination wrong.
  void poison();
  /// Throws unless each destination holds what its source was given.
  void verify();

 private:
  struct Lane {
    const char* name;
    Pattern pattern;
    Buffer source;
    Buffer destination;
    /// Last, so that its copies end before the buffers go.
    std::unique_ptr<platform::Stream> stream;
  };

  void require_host_memory() const;
  void add_lane(const char* name, Memory from, Memory to, std::uint64_t seed);
  void enqueue_round(platform::Marks marks);
  void enqueue_marked_rounds(std::int64_t rounds);
  void wait_for_marks();
  void drain();
  Seconds measure(std::int64_t rounds, bool stay_busy);

  platform::Device& device_;
  platform::Device* peer_;
  Settings settings_;
  platform::Locality locality_;
  platform::PeerLink peer_link_;
  std::vector<Lane> lanes_;
};

}  // namespace ikbench::device_copy
