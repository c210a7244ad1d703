#pragma once

#include <ikbench/units.h>

#include <cstddef>
#include <cstdint>
#include <optional>

#include "harness/platform/device/pcie_link.h"

namespace ikbench::device_copy {

enum class Direction { HostToDevice, DeviceToHost, Bidirectional, WithinDevice, Peer };

/// Below this, a copy takes about as long as the call that queues it.
inline constexpr std::size_t kLargeCopy = 1 << 20;

/// One case's parameters.
struct Settings {
  Direction direction = Direction::HostToDevice;
  std::size_t size = 0;
  bool pinned = true;
  bool contend = false;
  std::int64_t device = 0;
  std::optional<std::int64_t> peer;
  std::optional<platform::PcieLink> link;
  /// How long to go on copying after the last sample, for the links' error counters.
  std::optional<Seconds> watch;

  bool involves_host() const {
    return direction != Direction::WithinDevice && direction != Direction::Peer;
  }
  /// A driver stages pageable copies on the CPU, partly outside the device's timestamps.
  bool timed_by_host() const { return involves_host() && !pinned; }
  /// Only for these is it known what share of its link a healthy host reaches.
  bool has_known_floor() const {
    return pinned && !contend &&
           (direction == Direction::HostToDevice || direction == Direction::DeviceToHost);
  }
  int copies_at_once() const { return direction == Direction::Bidirectional ? 2 : 1; }

  /// For one iteration.
  double bytes_delivered() const { return static_cast<double>(size) * copies_at_once(); }
  /// A link carries each byte once; one memory both reads and writes it.
  double traffic() const {
    return bytes_delivered() * (direction == Direction::WithinDevice ? 2 : 1);
  }
};

}  // namespace ikbench::device_copy
