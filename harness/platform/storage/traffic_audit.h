#pragma once

#include <cstdint>
#include <optional>

#include "harness/core/result.h"
#include "harness/platform/storage/volume.h"

namespace ikbench::platform {

struct Traffic {
  std::uint64_t read = 0;
  std::uint64_t written = 0;
};

/// Holds the bytes that a workload claims to the kernel's count of those that this process sent to
/// a device. Holes, unwritten extents and caches all answer without one.
class TrafficAudit {
 public:
  /// Starts counting. `volume` must outlive this.
  explicit TrafficAudit(const Volume& volume);

  /// Throws std::runtime_error if the count falls short. Otherwise records it, or that there is
  /// none, and whether other processes used the device meanwhile.
  void conclude(Traffic claimed, Result& result) const;

 private:
  const Volume& volume_;
  std::optional<Traffic> own_before_;
  std::optional<std::uint64_t> device_before_;
};

}  // namespace ikbench::platform
