#include "harness/cli/shipped.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/mistake.h"
#include "harness/base/text.h"
#include "harness/os/files.h"

namespace ikbench::cli {
namespace {

namespace fs = std::filesystem;

/// From the program's own place, so that an installation can be moved.
fs::path folder_of(const std::string& kind) {
  std::error_code absent;
  const fs::path home = fs::read_symlink("/proc/self/exe", absent).parent_path();
  const fs::path within = fs::path("share/ikbench") / (kind + "s");
  // A build folder has links to the source's.
  const fs::path built = fs::canonical(home / within, absent);
  return absent ? home.parent_path() / within : built;
}

}  // namespace

std::vector<std::string> shipped_names(const std::string& kind) {
  std::vector<std::string> names;
  for (const fs::path& entry : entries_of(folder_of(kind))) {
    if (entry.extension() == ".yaml") names.push_back(entry.stem());
  }
  std::ranges::sort(names);
  return names;
}

std::string path_for(const std::string& kind, const std::string& name) {
  std::error_code absent;
  const fs::file_status status = fs::status(name, absent);
  if (name.find_first_of("/.") != name.npos || (fs::exists(status) && !fs::is_directory(status)))
    return name;
  const std::vector<std::string> names = shipped_names(kind);
  if (std::ranges::count(names, name) > 0) return folder_of(kind) / (name + ".yaml");
  if (fs::exists(status) || names.empty()) return name;
  throw Mistake(fmt::format("'{}' is no file, and no {} that comes with ikbench", name, kind),
                fs::exists(name + ".yaml", absent) ? fmt::format("did you mean '{}.yaml'?", name)
                                                   : suggest(name, names));
}

}  // namespace ikbench::cli
