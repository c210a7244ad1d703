#pragma once

// The mount that holds an open file, from /proc/self/mountinfo.

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ikbench::platform {

struct Mount {
  int id = 0;
  dev_t device = 0;
  /// The file system's own folder that is mounted: "/", unless this is a bind mount or subvolume.
  std::string root;
  std::string point;
  std::string type;
  /// Such as "/dev/nvme0n1p2" or "server:/export".
  std::string source;
};

/// Passes over lines that are not in the format of proc_pid_mountinfo(5).
std::vector<Mount> parse_mounts(std::string_view mountinfo);

/// Nothing if it is not listed, as in a chroot.
std::optional<Mount> mount_of(int fd);

}  // namespace ikbench::platform
