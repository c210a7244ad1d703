#include "harness/workloads/weights_load/shards.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "harness/base/quantity.h"
#include "harness/base/text.h"
#include "harness/formats/model/model_files.h"
#include "harness/os/files.h"
#include "harness/platform/storage/caches.h"
#include "harness/platform/storage/direct_io.h"
#include "harness/workloads/weights_load/shard_names.h"

namespace ikbench::weights_load {
namespace {

namespace fs = std::filesystem;

/// Stays under the usual limit of 1,024 descriptors.
constexpr std::size_t kMostShards = 900;
constexpr std::uint64_t kLargestPointer = 1024;
constexpr std::uint64_t kLeastBytes = 1 << 20;

struct stat examine(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) throw_errno("cannot open " + path);
  if (!S_ISREG(status.st_mode)) throw std::runtime_error(path + " is not an ordinary file");
  if (std::cmp_less(status.st_size, kLargestPointer) &&
      read_file(path, kLargestPointer).starts_with("version https://git-lfs")) {
    throw std::runtime_error(path + " is a Git LFS pointer, not the weights; run `git lfs pull`");
  }
  return status;
}

/// As after a download that was cut off. Any other fault of a header does not change the reading.
void refuse_truncated(const Shard& shard) {
  if (shard.size == 0) throw std::runtime_error(shard.path + " is empty; download it again");
  try {
    formats::read_tensor_file(shard.path);
  } catch (const std::runtime_error& error) {
    if (std::string_view(error.what()).find(formats::kTruncated) != std::string_view::npos) throw;
  }
}

}  // namespace

Shards open_shards(const std::string& path) {
  const auto [paths, doubts] =
      is_folder(path) ? find_shards(path) : ShardNames{formats::shards_with(path)};
  if (paths.size() > kMostShards) {
    throw std::runtime_error(fmt::format("{} holds over {}; name one model's folder", path,
                                         count_of(kMostShards, "shard")));
  }
  Shards shards{.doubts = doubts};
  std::set<std::pair<dev_t, ino_t>> seen;
  std::set<dev_t> devices;
  for (const std::string name : paths) {
    const struct stat status = examine(name);
    if (!seen.emplace(status.st_dev, status.st_ino).second) continue;
    if (devices.insert(status.st_dev).second) {
      platform::Volume volume = platform::volume_of(name);
      platform::refuse_known_caches(volume);
      if (devices.size() > 1 && volume.mount.device != shards.volume.mount.device) {
        throw std::runtime_error(fmt::format("the shards lie on several file systems: {} and {}",
                                             shards.volume.path, volume.path));
      }
      shards.volume = std::move(volume);
    }
    Descriptor file(::open(name.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) throw_errno("cannot open " + name);
    platform::enable_direct_io(file.get(), shards.volume);
    // A direct read would otherwise wait for a fresh download to be written out.
    ::fdatasync(file.get());
    shards.bytes += static_cast<std::uint64_t>(status.st_size);
    shards.files.push_back({name, static_cast<std::uint64_t>(status.st_size), std::move(file)});
  }
  if (shards.bytes < kLeastBytes) {
    throw std::runtime_error(fmt::format("{} holds only {} of weights, and timing needs 1 MiB",
                                         path, format_bytes(static_cast<double>(shards.bytes))));
  }
  // The folder says more to a reader than one of its files, if that is where they are.
  if (auto named = platform::volume_of(path); named.mount.device == shards.volume.mount.device)
    shards.volume = std::move(named);
  std::ranges::stable_sort(shards.files, std::greater(), &Shard::size);
  platform::refuse_page_cache(shards.files.front().file.get(), shards.volume);
  for (const Shard& shard : shards.files) refuse_truncated(shard);
  return shards;
}

}  // namespace ikbench::weights_load
