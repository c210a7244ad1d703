#include "harness/workloads/weights_load/shard_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "harness/base/quantity.h"
#include "harness/base/text.h"
#include "harness/formats/model/model_files.h"
#include "harness/workloads/weights_load/copies.h"

namespace ikbench::weights_load {
namespace {

namespace fs = std::filesystem;

/// In order of preference.
const std::vector<std::string> kExtensions{".safetensors", ".gguf", ".bin", ".pth", ".pt"};
/// A format with less than this share of the largest one's bytes is an adapter or a tokeniser, and
/// not the same weights at a lower precision.
constexpr double kLeastShare = 0.25;
/// Reaches the files of a Hugging Face cache's snapshot from the model's own folder there.
constexpr int kDeepestFolder = 3;
constexpr std::size_t kMostEntries = 100'000;
struct Format {
  std::set<fs::path> paths;
  double bytes = 0;
};

std::map<std::string, Format> list_formats(const fs::path& folder) {
  std::map<std::string, Format> formats;
  std::size_t entries = 0;
  std::size_t snapshots = 0;
  for (fs::recursive_directory_iterator each(folder,
                                             fs::directory_options::follow_directory_symlink);
       each != fs::recursive_directory_iterator(); ++each) {
    const fs::path& path = each->path();
    if (++entries > kMostEntries) {
      throw std::runtime_error(fmt::format("{} holds over {}; name one model's folder",
                                           folder.string(), count_of(kMostEntries, "file")));
    }
    std::error_code missing;
    const bool hidden =
        path.filename().string().starts_with('.') || path.filename() == "lost+found";
    if (hidden || each.depth() == kDeepestFolder || !each->is_directory(missing))
      each.disable_recursion_pending();
    if (hidden) continue;
    if (path.parent_path().filename() == "snapshots" && each->is_directory(missing) &&
        ++snapshots > 1)
      throw std::runtime_error(path.parent_path().string() + " holds several revisions; name one");
    const std::string extension = to_lower(path.extension().string());
    if (std::ranges::count(kExtensions, extension) == 0) continue;
    formats[extension].paths.insert(path);
    if (const std::uintmax_t size = each->file_size(missing); !missing)
      formats[extension].bytes += static_cast<double>(size);
  }
  return formats;
}

/// Throws unless each numbered set is whole. Gives the number of sets and single files.
std::size_t count_sets(const std::set<fs::path>& paths) {
  std::map<fs::path, std::pair<int, int>> found_and_named;
  for (const fs::path& path : paths) {
    const std::string name = path.filename();
    const auto found = formats::shard_name().search(name);
    const int total = found ? *parse_number<int>(found->back()) : 1;
    auto& counts =
        found_and_named[path.parent_path() / formats::shard_name().replace(name, R"(\1*\2)")];
    counts = {counts.first + 1, total};
  }
  for (const auto& [name, counts] : found_and_named) {
    if (counts.first >= counts.second) continue;
    throw std::runtime_error(fmt::format("shards are missing: {} has only {} of its {}",
                                         name.string(), counts.first, counts.second));
  }
  return found_and_named.size();
}

}  // namespace

ShardNames find_shards(const fs::path& folder) {
  std::map<std::string, Format> formats = list_formats(folder);
  double most = 0;
  for (const auto& [extension, format] : formats) most = std::max(most, format.bytes);
  const auto chosen = std::ranges::find_if(kExtensions, [&](const std::string& extension) {
    return formats.contains(extension) && formats[extension].bytes >= kLeastShare * most;
  });
  if (chosen == kExtensions.end()) {
    throw std::runtime_error(
        fmt::format("{} holds no file that ends in {}; to measure a disk without a model, use the "
                    "workload `storage`",
                    folder.string(), join(kExtensions, ", ")));
  }
  ShardNames names{formats[*chosen].paths};
  keep_one_copy(names, *chosen);
  if (const std::size_t sets = count_sets(names.paths); sets > 1 && *chosen == ".gguf") {
    names.doubts.push_back(
        fmt::format("{} GGUF models were read together; name one file to read it alone", sets));
  }
  for (const auto& [extension, format] : formats) {
    if (extension == *chosen || format.bytes < most / 100) continue;
    names.doubts.push_back(fmt::format("the {} files were read, and not the {} in {} files",
                                       *chosen, format_bytes(format.bytes), extension));
  }
  return names;
}

}  // namespace ikbench::weights_load
