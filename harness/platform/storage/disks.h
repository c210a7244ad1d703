#pragma once

// The disks under a block device, from sysfs.

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace ikbench::platform {

/// Where a file's bytes are kept. Of several, the latest in this order describes the whole.
enum class Medium { Local, Unknown, Overlay, Loop, Fuse, HostShare, Network, Memory };

/// A whole disk: no partition, and nothing that is made of other disks.
struct Disk {
  std::string name;  ///< "nvme0n1".
  Medium medium = Medium::Local;
  std::optional<std::string> model;
  /// For an NVMe drive on PCIe: the address of each of its controllers.
  std::vector<std::string> pci_addresses;
  /// For a loop device.
  std::optional<std::string> backing_file;
};

struct BlockDevice {
  std::string name;  ///< "nvme0n1p2", "md0".
  std::filesystem::path folder;
  /// Found through partitions, RAID, device-mapper and btrfs's pools.
  std::vector<Disk> disks;

  /// Read and written since boot, by any process.
  std::optional<std::uint64_t> bytes_moved() const;
};

/// Nothing if sysfs does not have it.
std::optional<BlockDevice> block_device(dev_t number);
std::optional<BlockDevice> block_device(const std::string& name);

}  // namespace ikbench::platform
