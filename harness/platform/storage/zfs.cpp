#include "harness/platform/storage/zfs.h"

#include <fmt/format.h>
#include <unistd.h>

#include <sstream>
#include <utility>

#include "harness/os/files.h"
#include "harness/os/system_files.h"

namespace ikbench::platform {
namespace {

constexpr std::uint32_t kZfsMagic = 0x2fc12fc1;
constexpr std::pair kFirstWithDirectIo{2, 3};

/// Such as "2.2.7-1". Nothing if the module is not loaded.
std::optional<std::string> module_version() {
  return read_line(system_path("/sys/module/zfs/version"));
}

std::pair<int, int> release_of(const std::string& version) {
  std::pair<int, int> release;
  char dot = 0;
  std::istringstream(version) >> release.first >> dot >> release.second;
  return release;
}

/// Each line of a kstat has a name, the number of a type, and a value.
std::optional<std::uint64_t> counter_of(const std::string& kstat, const char* name) {
  std::istringstream fields(field_of(kstat, name).value_or(""));
  int type = 0;
  std::uint64_t value = 0;
  return fields >> type >> value ? std::optional(value) : std::nullopt;
}

}  // namespace

std::uint64_t ZfsDataset::fetched_for(std::uint64_t size) const {
  return (size + record_size - 1) / record_size * record_size;
}

std::optional<Traffic> ZfsDataset::direct_traffic() const {
  std::optional<Traffic> total;
  for (const auto& entry : entries_of(system_path("/proc/spl/kstat/zfs"))) {
    if (!pool.empty() && entry.filename() != pool) continue;
    const std::string kstat = read_line(entry / "iostats").value_or("");
    const auto read = counter_of(kstat, "direct_read_bytes");
    const auto written = counter_of(kstat, "direct_write_bytes");
    if (!read || !written) continue;
    const Traffic others = total.value_or(Traffic());
    total = {others.read + *read, others.written + *written};
  }
  return total;
}

std::optional<ZfsDataset::Obstacle> ZfsDataset::obstacle() const {
  const auto enabled = read_integer(system_path("/sys/module/zfs/parameters/zfs_dio_enabled"));
  if (enabled == 0)
    return Obstacle{"the module has `zfs_dio_enabled=0`", "set that parameter to 1"};
  const std::optional<std::string> version = module_version();
  if (enabled || direct_traffic() || (version && release_of(*version) >= kFirstWithDirectIo))
    return std::nullopt;
  return Obstacle{version ? fmt::format("ZFS {} accepts O_DIRECT and ignores it", *version)
                          : "ZFS ignores O_DIRECT before 2.3, and its version cannot be read",
                  "use OpenZFS 2.3 or later, or another file system"};
}

std::optional<ZfsDataset> zfs_under(const Mount& mount, std::uint32_t magic,
                                    std::size_t block_size) {
  if (block_size == 0) return std::nullopt;
  if (mount.type == "zfs")
    return ZfsDataset{mount.source.substr(0, mount.source.find_first_of("/@")), block_size};
  // An overlay hides the type of its upper layer, and passes on its block size. That of ext4, XFS
  // or btrfs is rarely more than a page.
  const bool is_under_overlay = mount.type == "overlay" && module_version() &&
                                std::cmp_greater(block_size, ::sysconf(_SC_PAGESIZE));
  if (magic == kZfsMagic || is_under_overlay) return ZfsDataset{"", block_size};
  return std::nullopt;
}

}  // namespace ikbench::platform
