#include "harness/platform/storage/caches.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>

#include "harness/base/quantity.h"
#include "harness/platform/host.h"
#include "harness/platform/mapping.h"
#include "harness/platform/storage/direct_io.h"

namespace ikbench::platform {
namespace {

/// The page cache drops only whole folios, which can be this large.
constexpr std::size_t kTrialSize = 2 << 20;
constexpr const char* kArc = "ZFS's cache (the ARC)";

[[noreturn]] void refuse(const Volume& volume, std::string_view cache, std::string_view cause,
                         const std::string& fix) {
  throw NotADisk(fmt::format("{} would be read from {}, since {}", volume.path, cache, cause), fix);
}

/// Nothing if the file cannot be mapped.
std::optional<bool> is_start_cached(int fd) {
  void* page = ::mmap(nullptr, 1, PROT_READ, MAP_SHARED, fd, 0);
  if (page == MAP_FAILED) return std::nullopt;
  unsigned char state = 0;
  const bool is_known = ::mincore(page, 1, &state) == 0;
  ::munmap(page, 1);
  return is_known ? std::optional((state & 1) != 0) : std::nullopt;
}

bool is_zvol(const Disk& disk) {
  return disk.name.starts_with("zd");
}

}  // namespace

void refuse_known_caches(const Volume& volume) {
  if (volume.medium == Medium::Memory) {
    throw NotADisk(fmt::format("{} is kept in memory, not on a disk: it is on {}", volume.path,
                               volume.description()),
                   "point `path` at a disk");
  }
  // See google/gvisor#3626.
  if (!volume.device && is_gvisor()) {
    refuse(volume, "the host's page cache", "gVisor does not pass O_DIRECT on",
           "measure the disk outside the sandbox");
  }
  if (const auto obstacle = volume.zfs ? volume.zfs->obstacle() : std::nullopt)
    refuse(volume, kArc, obstacle->cause, obstacle->fix);
  if (volume.device && std::ranges::any_of(volume.device->disks, is_zvol))
    refuse(volume, kArc, "it is on a zvol, which has no direct I/O", "point `path` at a dataset");
}

void refuse_cached_writes(const Volume& volume, std::size_t size) {
  if (!volume.zfs || size % volume.zfs->record_size == 0) return;
  const auto spell = [](std::size_t bytes) {
    return spell_quantity(static_cast<double>(bytes), kSize);
  };
  throw NotADisk(
      fmt::format("writes of {} would go to {}, which takes every write of part of a record",
                  spell(size), kArc),
      "make `block_size` a multiple of the dataset's `recordsize`, " +
          spell(volume.zfs->record_size));
}

void refuse_page_cache(int fd, const Volume& volume) {
  if (volume.is_countable()) return;
  ::posix_fadvise(fd, 0, kTrialSize, POSIX_FADV_DONTNEED);
  // It stays if someone has it mapped, and always seems to if we could not write to the file.
  if (is_start_cached(fd).value_or(true)) return;
  const Mapping buffer(kTrialSize, {});
  if (read_at(fd, {buffer.data(), kTrialSize}, 0) > 0 && is_start_cached(fd).value_or(false)) {
    refuse(volume, "the page cache", volume.mount.type + " accepts O_DIRECT and ignores it",
           "use another file system");
  }
}

}  // namespace ikbench::platform
