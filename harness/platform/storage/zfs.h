#pragma once

// OpenZFS, which has a cache of its own, the ARC, and moves whole records.
// From zfsprops(7), and its module/zfs/{zfs_vnops,dmu_direct,spa_stats}.c.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "harness/platform/storage/mount.h"
#include "harness/platform/storage/traffic.h"

namespace ikbench::platform {

struct ZfsDataset {
  /// Empty where the mount does not tell, as under an overlay.
  std::string pool;
  /// The `recordsize` that a new file gets.
  std::size_t record_size = 0;

  /// The least that the disks give for one read of `size` bytes.
  std::uint64_t fetched_for(std::uint64_t size) const;
  /// What any process has moved past the ARC, in the pool or else in all pools.
  std::optional<Traffic> direct_traffic() const;

  struct Obstacle {
    std::string cause;
    std::string fix;
  };
  /// Why the module would send direct I/O through the ARC.
  std::optional<Obstacle> obstacle() const;
};

/// The dataset that holds a mount's files, if one does. `magic` and `block_size` are from statfs.
std::optional<ZfsDataset> zfs_under(const Mount& mount, std::uint32_t magic,
                                    std::size_t block_size);

}  // namespace ikbench::platform
