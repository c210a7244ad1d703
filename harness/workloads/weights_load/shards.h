#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/os/descriptor.h"
#include "harness/platform/storage/volume.h"

namespace ikbench::weights_load {

struct Shard {
  std::string path;
  std::uint64_t size = 0;
  /// Open for direct reads, and for nothing else.
  Descriptor file;
};

struct Shards {
  /// The largest first.
  std::vector<Shard> files;
  std::uint64_t bytes = 0;
  /// Where they lie, with links resolved.
  platform::Volume volume;
  std::vector<std::string> doubts;
};

/// `path` is one file, or a model's folder. Throws std::runtime_error, naming the file.
Shards open_shards(const std::string& path);

}  // namespace ikbench::weights_load
