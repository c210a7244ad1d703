#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "harness/platform/device/pcie_link.h"

namespace ikbench::device_copy {

enum class Direction { HostToDevice, DeviceToHost, Bidirectional, WithinDevice, Peer };

/// One case's parameters.
struct Settings {
  Direction direction = Direction::HostToDevice;
  std::size_t size = 0;
  bool pinned = true;
  bool contend = false;
  std::int64_t device = 0;
  std::optional<std::int64_t> peer;
  std::optional<platform::PcieLink> link;

  bool involves_host() const {
    return direction != Direction::WithinDevice && direction != Direction::Peer;
  }
  /// A driver stages pageable copies on the CPU, partly outside the device's timestamps.
  bool timed_by_host() const { return involves_host() && !pinned; }
  int copies_at_once() const { return direction == Direction::Bidirectional ? 2 : 1; }

  /// For one iteration.
  double bytes_delivered() const { return static_cast<double>(size) * copies_at_once(); }
  /// A link carries each byte once; one memory both reads and writes it.
  double traffic() const {
    return bytes_delivered() * (direction == Direction::WithinDevice ? 2 : 1);
  }
};

}  // namespace ikbench::device_copy
