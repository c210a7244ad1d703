#include "harness/platform/storage/disks.h"

#include <fmt/format.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "harness/base/regex.h"
#include "harness/os/files.h"
#include "harness/os/system_files.h"
#include "harness/platform/device/pci_tree.h"

namespace ikbench::platform {
namespace {

namespace fs = std::filesystem;

/// Clouds present these as drives on PCIe or SCSI.
constexpr std::string_view kCloudDisks[] = {"Amazon Elastic Block Store", "PersistentDisk",
                                            "nvme_card-pd", "MSFT NVMe Accelerator v1.0"};

/// With links resolved, and in order. Empty if there is no such folder.
std::set<fs::path> real_entries_of(const fs::path& folder) {
  std::set<fs::path> entries;
  for (const fs::path& entry : entries_of(folder)) entries.insert(real_path(entry));
  entries.erase(fs::path());
  return entries;
}

Medium medium_of(const fs::path& folder) {
  static const Regex in_memory("^(z?ram|nullb)");
  // An iSCSI disk lies below a session, and a Fibre Channel one below a remote port.
  static const Regex remote("/session|/rport-|(^|/)(nbd|d?rbd|etherd)[^/]*$");
  const std::string name = folder.filename();
  if (in_memory.is_in(name)) return Medium::Memory;
  if (name.starts_with("loop")) return Medium::Loop;
  if (remote.is_in(fs::relative(folder, system_path("/sys/devices")).native()))
    return Medium::Network;
  // Only what has hardware behind it has this link.
  return is_there(folder / "device") ? Medium::Local : Medium::Unknown;
}

Disk describe_disk(const fs::path& folder) {
  Disk disk{.name = folder.filename(),
            .medium = medium_of(folder),
            .model = read_line(folder / "device/model"),
            .backing_file = read_line(folder / "loop/backing_file")};
  if (std::ranges::count(kCloudDisks, disk.model.value_or("")) > 0) disk.medium = Medium::Network;
  if (!disk.name.starts_with("nvme")) return disk;
  // Under native multipath, `device` is a subsystem with a link to each controller.
  const bool multipath = !is_there(folder / "device/transport");
  for (const fs::path& controller :
       multipath ? real_entries_of(folder / "device") : std::set{folder / "device"}) {
    const auto transport = read_line(controller / "transport");
    if (transport && transport != "pcie") disk.medium = Medium::Network;
    if (auto address = canonical_pci_address(read_line(controller / "address").value_or("")))
      disk.pci_addresses.push_back(std::move(*address));
  }
  return disk;
}

void collect_disks(const fs::path& folder, std::set<fs::path>& seen, std::vector<Disk>& disks) {
  if (!seen.insert(folder).second) return;
  const std::set<fs::path> lower = is_there(folder / "partition")
                                       ? std::set{folder.parent_path()}
                                       : real_entries_of(folder / "slaves");
  if (lower.empty() || folder.filename().string().starts_with("drbd"))
    return disks.push_back(describe_disk(folder));
  for (const fs::path& each : lower) collect_disks(each, seen, disks);
}

/// A btrfs mount names only one of its devices.
std::set<fs::path> pool_of(const fs::path& folder) {
  for (const fs::path& pool : real_entries_of(system_path("/sys/fs/btrfs"))) {
    if (auto members = real_entries_of(pool / "devices"); members.contains(folder)) return members;
  }
  return {folder};
}

std::optional<BlockDevice> device_at(const fs::path& link) {
  const fs::path folder = real_path(system_path(link));
  if (folder.empty()) return std::nullopt;
  BlockDevice device{.name = folder.filename(), .folder = folder};
  std::set<fs::path> seen;
  for (const fs::path& member : pool_of(folder)) collect_disks(member, seen, device.disks);
  return device;
}

}  // namespace

std::optional<std::uint64_t> BlockDevice::bytes_moved() const {
  // The third and seventh fields count 512-byte sectors, whatever the disk's own are.
  std::istringstream line(read_line(folder / "stat").value_or(""));
  std::uint64_t fields[7]{};
  for (std::uint64_t& field : fields) line >> field;
  if (!line) return std::nullopt;
  return 512 * (fields[2] + fields[6]);
}

std::optional<BlockDevice> block_device(dev_t number) {
  return device_at(fmt::format("/sys/dev/block/{}:{}", major(number), minor(number)));
}

std::optional<BlockDevice> block_device(const std::string& name) {
  return device_at("/sys/class/block/" + name);
}

}  // namespace ikbench::platform
