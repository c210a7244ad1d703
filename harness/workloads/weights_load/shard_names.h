#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace ikbench::weights_load {

struct ShardNames {
  std::set<std::filesystem::path> paths;
  /// Why these may not be just what a loader would read.
  std::vector<std::string> doubts;
};

/// The files of the model in `folder`. It may hold the same weights in several formats, so only
/// those of one are taken. Throws std::runtime_error if there are none, or some are missing.
ShardNames find_shards(const std::filesystem::path& folder);

}  // namespace ikbench::weights_load
