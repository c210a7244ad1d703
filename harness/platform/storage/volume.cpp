#include "harness/platform/storage/volume.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>
#include <set>

#include "harness/base/text.h"
#include "harness/os/descriptor.h"

namespace ikbench::platform {
namespace {

namespace fs = std::filesystem;

/// Asks the file system itself, so it holds even where the mount is not listed.
bool is_in_memory(int fd) {
  struct statfs facts{};
  if (::fstatfs(fd, &facts) != 0) return false;
  const auto magic = static_cast<std::uint32_t>(facts.f_type);
  return magic == TMPFS_MAGIC || magic == RAMFS_MAGIC || magic == HUGETLBFS_MAGIC;
}

std::optional<Medium> medium_of_type(const std::string& type) {
  const auto is_one_of = [&](std::initializer_list<std::string_view> types) {
    return std::ranges::find(types, type) != types.end();
  };
  if (is_one_of({"overlay", "aufs", "fuse.fuse-overlayfs"})) return Medium::Overlay;
  if (is_one_of({"9p", "virtiofs", "vboxsf", "drvfs", "prl_fs", "fakeowner", "fuse.vmhgfs-fuse"}))
    return Medium::HostShare;
  if (is_one_of({"nfs", "nfs4", "cifs", "smb3", "ceph", "lustre", "gpfs", "beegfs", "wekafs",
                 "panfs", "afs", "pvfs2", "fuse.glusterfs", "fuse.sshfs", "fuse.s3fs",
                 "fuse.gcsfuse", "fuse.juicefs", "fuse.rclone", "fuse.ceph-fuse"})) {
    return Medium::Network;
  }
  if (type.starts_with("fuse")) return Medium::Fuse;
  return std::nullopt;
}

std::optional<BlockDevice> device_under(const Mount& mount) {
  if (auto device = block_device(mount.device)) return device;
  // btrfs makes up its device numbers.
  if (mount.type != "btrfs") return std::nullopt;
  std::error_code ignored;
  return block_device(fs::weakly_canonical(mount.source, ignored).filename());
}

Descriptor open_path(const std::string& path) {
  return Descriptor(::open(path.c_str(), O_PATH | O_CLOEXEC));
}

Medium medium_of(const Disk& disk) {
  const fs::path name = disk.backing_file.value_or("");
  Descriptor image = open_path(name);
  if (!image) image = open_path(name.parent_path());  // It has been deleted.
  return image && is_in_memory(image.get()) ? Medium::Memory : disk.medium;
}

bool is_mount_point(const Volume& volume) {
  if (volume.mount.point != volume.path) return false;
  if (volume.path == "/") return true;
  const Descriptor above = open_path(fs::path(volume.path).parent_path());
  const std::optional<Mount> outer = above ? mount_of(above.get()) : std::nullopt;
  return !outer || outer->device != volume.mount.device;
}

}  // namespace

Volume volume_of(const std::string& path) {
  const Descriptor file = open_path(path);
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0) throw_errno("cannot open " + path);
  Volume volume{
      .path = fs::canonical(path),
      .mount = mount_of(file.get()).value_or(Mount{.device = status.st_dev, .type = "unknown"})};
  volume.is_mount_point = is_mount_point(volume);
  if (struct statfs facts{}; ::fstatfs(file.get(), &facts) == 0) {
    volume.zfs = zfs_under(volume.mount, static_cast<std::uint32_t>(facts.f_type),
                           static_cast<std::size_t>(facts.f_bsize));
  }
  if (is_in_memory(file.get())) {
    volume.medium = Medium::Memory;
  } else if (const std::optional<Medium> medium = medium_of_type(volume.mount.type)) {
    volume.medium = *medium;
  } else if (std::optional<BlockDevice> device = device_under(volume.mount)) {
    volume.device = std::move(device);
    volume.medium = Medium::Local;
    for (const Disk& disk : volume.device->disks)
      volume.medium = std::max(volume.medium, medium_of(disk));
  }
  return volume;
}

std::string Volume::models() const {
  std::set<std::string> models;
  if (!device) return "";
  for (const Disk& disk : device->disks) {
    if (disk.model) models.insert(*disk.model);
  }
  return join({models.begin(), models.end()}, ", ");
}

std::string Volume::description() const {
  std::string text = mount.type;
  if (device) {
    text += " on " + device->name;
    if (device->disks.size() > 1) text += " over " + count_of(device->disks.size(), "disk");
    if (const std::string kinds = models(); !kinds.empty()) text += " (" + kinds + ")";
  }
  return mount.point.empty() ? text : text + ", mounted at " + mount.point;
}

std::string_view name_of(Medium medium) {
  switch (medium) {
    case Medium::Local: return "local";
    case Medium::Overlay: return "overlay";
    case Medium::Loop: return "loop";
    case Medium::Fuse: return "fuse";
    case Medium::HostShare: return "host_share";
    case Medium::Network: return "network";
    case Medium::Memory: return "memory";
    case Medium::Unknown: break;
  }
  return "unknown";
}

}  // namespace ikbench::platform
