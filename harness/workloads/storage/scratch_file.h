#pragma once

#include <ikbench/interface.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace ikbench::storage {

/// What a case knows of the file.
struct ScratchFile {
  explicit ScratchFile(const FixtureView& view);

  /// Open for direct I/O.
  int fd;
  /// For Sectors.
  std::uint64_t seed;
  std::size_t alignment;
  std::string folder;
  /// Why other folders were not used.
  std::vector<std::string> passed_over;
};

inline constexpr const char* kScratchName = "the scratch file";

/// A new file in `folder` with no name, so that it goes when its last descriptor does, however that
/// happens. At least `size` bytes of it are written and flushed. Throws platform::NotADisk if
/// a cache would answer for it, and otherwise std::runtime_error.
std::unique_ptr<Fixture> make_scratch_file(const std::string& folder, std::uint64_t size,
                                           std::uint64_t seed,
                                           const std::vector<std::string>& passed_over = {});

/// Waits until what was written is on stable storage. Throws std::system_error.
void flush(int fd);

}  // namespace ikbench::storage
