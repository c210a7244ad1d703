#include "harness/evidence/staging.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <random>
#include <system_error>

#include "harness/base/digest.h"
#include "harness/os/long_file.h"

// A writer holds a shared lock on the staging area for as long as its folder exists, so whoever
// gets the exclusive lock knows that every folder there is abandoned. A lock on a network file
// system's folder does not reach other machines: their folders are judged by age alone.

namespace ikbench::evidence {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = "ikbench-";
constexpr std::chrono::hours kAbandonedAfter{24};

std::string random_name() {
  thread_local std::random_device random;  // Slow to make in a virtual machine.
  return fmt::format("{:08x}{:08x}", random(), random());
}

/// Equal for the processes that share a kernel and a mount of the file system.
std::string lock_domain(const fs::path& folder) {
  struct stat status{};
  if (::stat(folder.c_str(), &status) != 0) throw_errno("cannot read " + folder.string());
  try {
    const std::string boot = read_file("/proc/sys/kernel/random/boot_id", 64);
    return sha256_of(fmt::format("{} {}", boot, status.st_dev)).substr(0, 16);
  } catch (const std::system_error&) {
    return random_name();
  }
}

Descriptor open_folder(const fs::path& path) {
  Descriptor folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder) throw_errno("cannot open " + path.string());
  return folder;
}

void flush(const Descriptor& file, const fs::path& path) {
  // Some network and FUSE file systems cannot flush a folder, and say so with EINVAL.
  if (::fsync(file.get()) != 0 && errno != EINVAL) throw_errno("cannot write " + path.string());
}

}  // namespace

StagingArea::StagingArea(const fs::path& runs) : folder_(runs / ".staging") {
  std::error_code error;
  fs::create_directories(runs, error);
  if (!error) fs::create_directory(folder_, error);
  if (error) throw std::system_error(error, "cannot keep records in " + runs.string());
  local_prefix_ = fmt::format("{}{}-", kPrefix, lock_domain(folder_));
}

void StagingArea::sweep() const {
  const Descriptor lock = open_folder(folder_);
  const bool alone = ::flock(lock.get(), LOCK_EX | LOCK_NB) == 0;
  const auto long_ago = fs::file_time_type::clock::now() - kAbandonedAfter;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, error)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(kPrefix)) continue;
    const bool old = entry.last_write_time(error) < long_ago && !error;
    if (old || (alone && name.starts_with(local_prefix_))) fs::remove_all(entry.path(), error);
  }
}

void StagingArea::discard(const fs::path& record) const {
  const fs::path path = folder_ / (local_prefix_ + random_name());
  if (std::rename(record.c_str(), path.c_str()) != 0 && errno != ENOENT)
    throw_errno("cannot remove " + record.string());
  std::error_code swept;
  fs::remove_all(path, swept);
}

StagedFolder::StagedFolder(const StagingArea& area)
    : lock_(open_folder(area.folder_)), path_(area.folder_ / (area.local_prefix_ + random_name())) {
  // Where there are no locks, no sweep gets one either.
  while (::flock(lock_.get(), LOCK_SH) != 0 && errno == EINTR) {
  }
  if (::mkdir(path_.c_str(), 0777) != 0) throw_errno("cannot write in " + area.folder_.string());
}

StagedFolder::~StagedFolder() {
  std::error_code ignored;
  if (!path_.empty()) fs::remove_all(path_, ignored);
}

void StagedFolder::add(std::string_view name, std::string_view content, std::FILE* rest) {
  const fs::path path = path_ / name;
  if (name.find('/') != name.npos) throw std::runtime_error("an artifact cannot be in a folder");
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file) throw_errno("cannot write " + path.string());
  write_all(file.get(), content, path);
  if (rest != nullptr)
    for_each_piece(*rest, [&](std::string& piece, off_t) { write_all(file.get(), piece, path); });
  flush(file, path);
}

bool StagedFolder::publish(const fs::path& destination) {
  flush(open_folder(path_), path_);
  if (std::rename(path_.c_str(), destination.c_str()) != 0) {
    if (errno == ENOTEMPTY || errno == EEXIST) return false;
    throw_errno("cannot write " + destination.string());
  }
  // Until its new name is on the disk too, the folder is still ours to remove.
  path_ = destination;
  flush(open_folder(destination.parent_path()), destination);
  path_.clear();
  return true;
}

}  // namespace ikbench::evidence
