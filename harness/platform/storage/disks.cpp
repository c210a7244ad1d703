#include "harness/platform/storage/disks.h"

#include <fmt/format.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "harness/os/system_files.h"
#include "harness/platform/device/pci_tree.h"

namespace ikbench::platform {
namespace {

namespace fs = std::filesystem;

/// Clouds present these as drives on PCIe or SCSI.
constexpr std::string_view kCloudDisks[] = {"Amazon Elastic Block Store", "PersistentDisk",
                                            "nvme_card-pd", "MSFT NVMe Accelerator v1.0"};

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

/// With links resolved, and in order. Empty if there is no such folder.
std::set<fs::path> entries_of(const fs::path& folder) {
  std::set<fs::path> entries;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (fs::path resolved = fs::canonical(entry, ignored); !resolved.empty())
      entries.insert(std::move(resolved));
  }
  return entries;
}

Medium medium_of(const fs::path& folder) {
  const std::string name = folder.filename();
  const auto is_one_of = [&](std::initializer_list<const char*> stems) {
    return std::ranges::any_of(stems, [&](const char* stem) { return name.starts_with(stem); });
  };
  if (is_one_of({"ram", "zram", "nullb"})) return Medium::Memory;
  if (is_one_of({"loop"})) return Medium::Loop;
  // An iSCSI disk lies below a session, and a Fibre Channel one below a remote port.
  const std::string place = fs::relative(folder, system_path("/sys/devices"));
  if (is_one_of({"nbd", "rbd", "drbd", "etherd"}) || place.find("/session") != std::string::npos ||
      place.find("/rport-") != std::string::npos) {
    return Medium::Network;
  }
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
       multipath ? entries_of(folder / "device") : std::set{folder / "device"}) {
    const auto transport = read_line(controller / "transport");
    if (transport && transport != "pcie") disk.medium = Medium::Network;
    if (auto address = canonical_pci_address(read_line(controller / "address").value_or("")))
      disk.pci_addresses.push_back(std::move(*address));
  }
  return disk;
}

void collect_disks(const fs::path& folder, std::set<fs::path>& seen, std::vector<Disk>& disks) {
  if (!seen.insert(folder).second) return;
  const std::set<fs::path> lower = is_there(folder / "partition") ? std::set{folder.parent_path()}
                                                                  : entries_of(folder / "slaves");
  if (lower.empty() || folder.filename().string().starts_with("drbd"))
    return disks.push_back(describe_disk(folder));
  for (const fs::path& each : lower) collect_disks(each, seen, disks);
}

/// A btrfs mount names only one of its devices.
std::set<fs::path> pool_of(const fs::path& folder) {
  for (const fs::path& pool : entries_of(system_path("/sys/fs/btrfs"))) {
    if (auto members = entries_of(pool / "devices"); members.contains(folder)) return members;
  }
  return {folder};
}

std::optional<BlockDevice> device_at(const fs::path& link) {
  std::error_code missing;
  const fs::path folder = fs::canonical(system_path(link), missing);
  if (missing) return std::nullopt;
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
