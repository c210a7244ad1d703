#pragma once

// What really holds a file.

#include <optional>
#include <string>
#include <string_view>

#include "harness/platform/storage/disks.h"
#include "harness/platform/storage/mount.h"
#include "harness/platform/storage/zfs.h"

namespace ikbench::platform {

struct Volume {
  /// With symlinks resolved.
  std::string path;
  /// Its type is "unknown" if the mount is not listed.
  Mount mount;
  std::optional<BlockDevice> device;
  Medium medium = Medium::Unknown;
  /// A file system is mounted at `path` itself, and it is not that of the folder above.
  bool is_mount_point = false;
  std::optional<ZfsDataset> zfs;

  /// Whether the kernel counts the bytes that reach a disk. Other file systems count nothing, or
  /// count what their own caches serve.
  bool is_countable() const { return device || zfs || mount.type == "overlay"; }
  /// "ext4 on nvme0n1p2 (Samsung PM9A3), mounted at /data".
  std::string description() const;
  /// The disks' models, each once; or "" if none tells.
  std::string models() const;
};

/// Opens nothing for reading or writing. Throws std::system_error.
Volume volume_of(const std::string& path);

/// "local", "network", "host_share".
std::string_view name_of(Medium medium);

}  // namespace ikbench::platform
