#pragma once

// Reading and writing past the page cache.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "harness/platform/storage/volume.h"

namespace ikbench::platform {

/// Switches an open file to direct I/O, and gives what its offsets, lengths and buffers must be
/// multiples of. Throws NotADisk if the file system has no direct I/O.
std::size_t enable_direct_io(int fd, const Volume& volume);

/// One call of pread or pwrite. Gives the bytes moved, or minus errno.
std::int64_t read_at(int fd, std::span<std::byte> buffer, std::uint64_t offset);
std::int64_t write_at(int fd, std::span<const std::byte> buffer, std::uint64_t offset);

struct Transfer {
  bool is_write = false;
  std::uint64_t offset = 0;
  std::size_t size = 0;
};

/// Says why a transfer that gave `outcome`, as above, is no good. Throws std::runtime_error.
[[noreturn]] void reject_transfer(const Transfer& transfer, std::int64_t outcome,
                                  const std::string& file);

}  // namespace ikbench::platform
