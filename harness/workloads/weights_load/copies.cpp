#include "harness/workloads/weights_load/copies.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <stdexcept>

#include "harness/base/text.h"
#include "harness/formats/model/model_files.h"
#include "harness/os/files.h"

namespace ikbench::weights_load {
namespace {

namespace fs = std::filesystem;
using Paths = std::set<fs::path>;

/// Empty if there is no such index, or it cannot be read.
Paths named_by(const fs::path& index, std::vector<std::string>& doubts) {
  Paths named;
  try {
    const Json read = formats::read_json_file(index);
    for (const auto& [tensor, file] : members_of(lookup(read, "weight_map"))) {
      if (file.is_string())
        named.insert(index.parent_path() / fs::path(as_text(file)).lexically_normal());
    }
  } catch (const std::runtime_error& error) {
    doubts.push_back(fmt::format("an index was not used: {}", error.what()));
  }
  return named;
}

/// Where `folder` has an index, only what it names is kept of the files in and below that folder.
bool follow_index(const fs::path& folder, const std::string& extension, ShardNames& names) {
  const auto is_found = [&](const fs::path& path) { return names.paths.contains(path); };
  for (const char* stem : {"model", "pytorch_model", "diffusion_pytorch_model"}) {
    const Paths named = named_by(folder / (stem + extension + ".index.json"), names.doubts);
    // A converted model may still carry the index of the one that it was made from.
    if (std::ranges::none_of(named, is_found)) continue;
    if (const auto missing = std::ranges::find_if_not(named, is_found); missing != named.end())
      throw std::runtime_error(printable(missing->string()) + ": this shard is missing");
    std::erase_if(names.paths, [&](const fs::path& path) {
      return lies_in(path, folder) && !named.contains(path);
    });
    return true;
  }
  return false;
}

/// As "model.fp16.safetensors" is of "model.safetensors".
bool is_variant(const fs::path& path, const Paths& paths) {
  const fs::path variant = path.stem().extension();
  const bool is_precision = variant == ".fp16" || variant == ".bf16" || variant == ".fp32";
  return (is_precision || variant == ".non_ema") &&
         paths.contains(path.parent_path() / path.stem().replace_extension(path.extension()));
}

}  // namespace

void keep_one_copy(ShardNames& names, const std::string& extension) {
  const Paths all = names.paths;
  Paths folders;
  for (const fs::path& path : all) folders.insert(path.parent_path());
  // A folder comes before those within it.
  for (const fs::path& folder : folders) {
    if (follow_index(folder, extension, names)) continue;
    const fs::path original = folder / "original";
    std::erase_if(names.paths, [&](const fs::path& path) { return lies_in(path, original); });
  }
  formats::drop_second_copy(names.paths);
  const Paths kept = names.paths;
  std::erase_if(names.paths, [&](const fs::path& path) { return is_variant(path, kept); });

  std::vector<fs::path> dropped;
  std::ranges::set_difference(all, names.paths, std::back_inserter(dropped));
  if (dropped.empty()) return;
  const fs::path& first = dropped.front();
  names.doubts.push_back(
      fmt::format("left out as a second copy, or as not in the index: {}, such as {}",
                  count_of(dropped.size(), "file"),
                  printable((first.parent_path().filename() / first.filename()).string())));
}

}  // namespace ikbench::weights_load
