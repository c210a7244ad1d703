#include "harness/platform/storage/direct_io.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <optional>
#include <stdexcept>
#include <system_error>

#include "harness/base/quantity.h"
#include "harness/platform/storage/caches.h"

namespace ikbench::platform {
namespace {

/// Suits disks of either common sector size.
constexpr std::size_t kSafeAlignment = 4096;

/// struct statx, of which headers from before Linux 6.1 lack the members that we want. A program
/// built with those may well run on a later kernel.
struct alignas(8) FileFacts {
  static constexpr unsigned kAlignments = 0x2000;
  std::uint32_t mask;
  std::uint32_t before[37];
  std::uint32_t memory_alignment;
  std::uint32_t offset_alignment;
  std::uint32_t after[24];
};
static_assert(sizeof(FileFacts) == sizeof(struct statx));
#ifdef STATX_DIOALIGN
static_assert(FileFacts::kAlignments == STATX_DIOALIGN &&
              offsetof(FileFacts, offset_alignment) ==
                  offsetof(struct statx, stx_dio_offset_align));
#endif

/// Zero means that direct I/O would quietly go through the cache.
std::optional<std::size_t> stated_alignment(int fd) {
  FileFacts facts{};
  if (::syscall(SYS_statx, fd, "", AT_EMPTY_PATH, FileFacts::kAlignments, &facts) != 0 ||
      (facts.mask & FileFacts::kAlignments) == 0)
    return std::nullopt;
  return std::max(facts.offset_alignment, facts.memory_alignment);
}

template <typename Call>
std::int64_t outcome_of(const Call& call) {
  while (true) {
    if (const ssize_t moved = call(); moved >= 0) return moved;
    if (errno != EINTR) return -errno;
  }
}

}  // namespace

std::size_t enable_direct_io(int fd, const Volume& volume) {
  // ZFS states its record size, which only writes need.
  const std::size_t alignment = volume.zfs ? static_cast<std::size_t>(::sysconf(_SC_PAGESIZE))
                                           : stated_alignment(fd).value_or(kSafeAlignment);
  if (alignment == 0 || ::fcntl(fd, F_SETFL, ::fcntl(fd, F_GETFL) | O_DIRECT) != 0) {
    throw NotADisk(
        fmt::format("the page cache cannot be bypassed for {}: there is no direct I/O on {}",
                    volume.path, volume.description()),
        "use another file system");
  }
  return alignment;
}

std::int64_t read_at(int fd, std::span<std::byte> buffer, std::uint64_t offset) {
  return outcome_of(
      [&] { return ::pread(fd, buffer.data(), buffer.size(), static_cast<off_t>(offset)); });
}

std::int64_t write_at(int fd, std::span<const std::byte> buffer, std::uint64_t offset) {
  return outcome_of(
      [&] { return ::pwrite(fd, buffer.data(), buffer.size(), static_cast<off_t>(offset)); });
}

void reject_transfer(const Transfer& transfer, std::int64_t outcome, const std::string& file) {
  const char* verb = transfer.is_write ? "write" : "read";
  const std::string what =
      fmt::format("a {} of {} at offset {} of {}", verb,
                  format_bytes(static_cast<double>(transfer.size)), transfer.offset, file);
  if (outcome >= 0) {
    throw std::runtime_error(
        fmt::format("short {}: {} moved only {} bytes; {}", verb, what, outcome,
                    transfer.is_write ? "the disk may be full" : "the file may have been cut"));
  }
  const int code = static_cast<int>(-outcome);
  throw std::runtime_error(fmt::format("{} failed: {}{}", what,
                                       std::generic_category().message(code),
                                       code == EINVAL ? "; it may be misaligned for direct I/O here"
                                       : code == EIO  ? "; the kernel's log may say why"
                                                      : ""));
}

}  // namespace ikbench::platform
