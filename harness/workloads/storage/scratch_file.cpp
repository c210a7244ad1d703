#include "harness/workloads/storage/scratch_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "harness/os/descriptor.h"
#include "harness/platform/mapping.h"
#include "harness/platform/storage/caches.h"
#include "harness/platform/storage/direct_io.h"
#include "harness/platform/storage/traffic_audit.h"
#include "harness/workloads/storage/sectors.h"

namespace ikbench::storage {
namespace {

/// The largest record of ZFS, which sends a write of part of one through its cache.
constexpr std::size_t kPiece = 16 << 20;
constexpr std::size_t kTrialSize = 1 << 20;
/// We leave this much free for other programs, or a twentieth of a small file system.
constexpr double kReserve = 256 << 20;

void require_folder(const std::string& path) {
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (error) throw std::system_error(error, "cannot use the folder " + path);
  if (std::filesystem::is_directory(status)) return;
  throw std::runtime_error(fmt::format(
      "{} is not a folder; `storage` writes only to a scratch file of its own, in a folder{}", path,
      std::filesystem::is_block_file(status) ? ", so name one where that device is mounted" : ""));
}

Descriptor create_unnamed(const platform::Volume& volume) {
  Descriptor file(::open(volume.path.c_str(), O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600));
  // NFS and FUSE have no unnamed files. There the file has a name for an instant, while empty.
  if (!file && (errno == EOPNOTSUPP || errno == EISDIR)) {
    std::string name = volume.path + "/.ikbench-XXXXXX";
    file = Descriptor(::mkostemp(name.data(), O_CLOEXEC));
    if (file && ::unlink(name.c_str()) != 0) throw_errno("cannot unlink the empty file " + name);
  }
  if (!file) {
    const int cause = errno;
    throw std::system_error(
        cause, std::generic_category(),
        fmt::format("cannot make a scratch file in {} ({})", volume.path, volume.description()));
  }
  return file;
}

void require_room(const platform::Volume& volume, std::uint64_t size) {
  const auto needed = static_cast<double>(size);
  rlimit limit{};
  if (::getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size) {
    throw std::runtime_error(
        fmt::format("a scratch file of {} is more than `ulimit -f` allows ({})",
                    format_bytes(needed), format_bytes(static_cast<double>(limit.rlim_cur))));
  }
  double free = 0;
  double reserve = 0;
  // A file system may take a moment to free the last benchmark's scratch file.
  for (int look = 0; look < 10; ++look) {
    struct statvfs space{};
    // Some FUSE file systems say that they have no blocks at all.
    if (::statvfs(volume.path.c_str(), &space) != 0 || space.f_blocks == 0) return;
    const auto block = static_cast<double>(space.f_frsize);
    free = static_cast<double>(space.f_bavail) * block;
    reserve = std::min(kReserve, static_cast<double>(space.f_blocks) * block / 20);
    if (needed + reserve <= free) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  throw std::runtime_error(fmt::format(
      "not enough free space in {}: it has {}, and the scratch file needs {} with {} to spare; "
      "lower `file_size`",
      volume.path, format_bytes(free), format_bytes(needed), format_bytes(reserve)));
}

/// Allocating is not enough: a read of an extent that was never written stops at the file system.
void fill(int fd, std::uint64_t size, std::uint64_t seed) {
  // This keeps the file in few extents, and meets a quota before anything is written.
  if (::fallocate(fd, 0, 0, static_cast<off_t>(size)) != 0 && errno != EOPNOTSUPP &&
      errno != ENOSYS) {
    throw_errno("cannot allocate the scratch file");
  }
  const platform::Mapping buffer(kPiece, {});
  const Sectors sectors(seed);
  Random random(seed);
  for (std::uint64_t offset = 0; offset < size; offset += kPiece) {
    const std::span piece(buffer.data(), std::min<std::uint64_t>(kPiece, size - offset));
    Sectors::randomise(piece, random);
    sectors.stamp(piece, offset, 0, 0);
    const std::int64_t outcome = platform::write_at(fd, piece, offset);
    if (std::cmp_not_equal(outcome, piece.size()))
      platform::reject_transfer({true, offset, piece.size()}, outcome, kScratchName);
  }
  flush(fd);
}

/// Finds a cache now, while another folder can still be chosen, and not after each case.
void try_reading(int fd, std::uint64_t size, const platform::Volume& volume) {
  platform::refuse_page_cache(fd, volume);
  const platform::Mapping buffer(kTrialSize, {});
  // The end, since ZFS may keep the first record of a new file in its cache.
  const std::span piece(buffer.data(), std::min<std::uint64_t>(kTrialSize, size));
  const std::uint64_t offset = size - piece.size();
  const platform::TrafficAudit audit(volume);
  const std::int64_t outcome = platform::read_at(fd, piece, offset);
  if (std::cmp_not_equal(outcome, piece.size()))
    platform::reject_transfer({false, offset, piece.size()}, outcome, kScratchName);
  Result ignored;
  audit.conclude({.read = piece.size()}, ignored);
}

class Keeper final : public Fixture {
 public:
  Keeper(Descriptor file, Json facts) : file_(std::move(file)), facts_(std::move(facts)) {}
  FixtureView view() const override { return {{file_.get()}, facts_}; }

 private:
  Descriptor file_;
  Json facts_;
};

}  // namespace

ScratchFile::ScratchFile(const FixtureView& view)
    : fd(view.descriptors.at(0)),
      seed(static_cast<std::uint64_t>(as_integer(view.facts, "seed"))),
      alignment(static_cast<std::size_t>(as_integer(view.facts, "alignment"))),
      folder(as_text(view.facts, "folder")),
      passed_over(as_texts(view.facts, "passed_over")) {}

std::unique_ptr<Fixture> make_scratch_file(const std::string& folder, std::uint64_t size,
                                           std::uint64_t seed,
                                           const std::vector<std::string>& passed_over) {
  require_folder(folder);
  const platform::Volume volume = platform::volume_of(folder);
  platform::refuse_known_caches(volume);
  Descriptor file = create_unnamed(volume);
  const std::size_t alignment =
      std::max(platform::enable_direct_io(file.get(), volume), Sectors::kSize);
  const std::size_t step = std::max(alignment, volume.zfs ? volume.zfs->record_size : 0);
  const std::uint64_t length = (size + step - 1) / step * step;
  require_room(volume, length);
  const std::uint64_t file_seed = scramble(seed) >> 11;
  fill(file.get(), length, file_seed);
  try_reading(file.get(), length, volume);
  return std::make_unique<Keeper>(std::move(file), Json{{"seed", file_seed},
                                                        {"alignment", alignment},
                                                        {"folder", folder},
                                                        {"passed_over", passed_over}});
}

void flush(int fd) {
  if (::fdatasync(fd) != 0) throw_errno("cannot flush the scratch file");
}

}  // namespace ikbench::storage
