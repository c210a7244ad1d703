#pragma once

// Refusing the places where memory would answer in a disk's stead.

#include <cstddef>
#include <stdexcept>
#include <string>

#include "harness/platform/storage/volume.h"

namespace ikbench::platform {

/// What would be measured is memory or a cache. It says nothing against the disk's health.
class NotADisk : public std::runtime_error {
 public:
  NotADisk(const std::string& cause, const std::string& fix)
      : std::runtime_error(cause + "; " + fix), cause_size_(cause.size()) {}

  /// The message without the fix.
  std::string cause() const { return {what(), cause_size_}; }

 private:
  std::size_t cause_size_;
};

/// Throws NotADisk for tmpfs, a RAM disk and their like, and for what is known to ignore O_DIRECT.
void refuse_known_caches(const Volume& volume);

/// Throws NotADisk if a cache would take writes of this size.
void refuse_cached_writes(const Volume& volume, std::size_t size);

/// Tries a read on a volume whose bytes the kernel cannot count, and throws NotADisk if it went
/// through the page cache. `fd` is open for direct I/O, and has nothing left to write out.
void refuse_page_cache(int fd, const Volume& volume);

}  // namespace ikbench::platform
