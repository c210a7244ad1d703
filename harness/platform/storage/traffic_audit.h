#pragma once

#include <ikbench/result.h>

#include <cstdint>
#include <optional>

#include "harness/platform/storage/traffic.h"
#include "harness/platform/storage/volume.h"

namespace ikbench::platform {

/// Holds the bytes that a workload claims to the kernel's count of those that this process sent to
/// a device. Holes, unwritten extents and caches all answer without one.
class TrafficAudit {
 public:
  /// Starts counting. `volume` must outlive this.
  explicit TrafficAudit(const Volume& volume);

  /// Throws NotADisk if the count falls short. Otherwise records it, or that there is none, and
  /// whether other processes used the device meanwhile. `request_size` is that of every request,
  /// for a file that was written with the volume's present settings.
  void conclude(Traffic claimed, Result& result,
                std::optional<std::size_t> request_size = std::nullopt) const;

 private:
  /// What went past ZFS's cache. Throws NotADisk if that cannot be known.
  Traffic past_the_arc(std::optional<Traffic> own, Traffic claimed) const;

  const Volume& volume_;
  std::optional<Traffic> own_before_;
  std::optional<std::uint64_t> device_before_;
  std::optional<Traffic> pool_before_;
};

}  // namespace ikbench::platform
