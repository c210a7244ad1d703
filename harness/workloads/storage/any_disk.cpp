#include "harness/workloads/storage/any_disk.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <optional>
#include <set>
#include <system_error>

#include "harness/base/text.h"
#include "harness/platform/storage/caches.h"

namespace ikbench::storage {
namespace {

using platform::Medium;

constexpr const char* kFirstChoice = "/var/tmp";

/// A home folder is often on a file server, which all the nodes of a fleet would load at once.
bool may_be_shared(Medium medium) {
  return medium == Medium::Network || medium == Medium::HostShare || medium == Medium::Fuse;
}

std::optional<std::string> why_unwritable(const std::string& folder) {
  if (::access(folder.c_str(), W_OK | X_OK) == 0) return std::nullopt;
  const int cause = errno;
  // The kernel makes a failing disk read-only. Making the file there then reports it.
  if (cause == EROFS && folder == kFirstChoice &&
      platform::volume_of(folder).medium == Medium::Local)
    return std::nullopt;
  return std::generic_category().message(cause);
}

}  // namespace

std::unique_ptr<Fixture> make_on_any_disk(const ScratchMaker& make) {
  std::vector<std::string> folders{kFirstChoice, "/tmp", "."};
  if (const char* home = std::getenv("HOME"); home != nullptr && *home == '/')
    folders.emplace_back(home);
  std::vector<std::string> passed_over;
  std::set<dev_t> tried;
  bool has_storage = false;
  for (const std::string& folder : folders) {
    if (const auto cause = why_unwritable(folder)) {
      passed_over.push_back(fmt::format("cannot write in {}: {}",
                                        folder == "." ? "the working folder" : folder, *cause));
      continue;
    }
    const platform::Volume volume = platform::volume_of(folder);
    if (!tried.insert(volume.mount.device).second) continue;
    // A cloud's network disk is a block device, and this machine's alone.
    if (folder != kFirstChoice && !volume.device && may_be_shared(volume.medium)) {
      passed_over.push_back(
          fmt::format("{} is on {}, which others may share", volume.path, volume.mount.type));
      continue;
    }
    try {
      return make(volume.path, passed_over);
    } catch (const platform::NotADisk& refusal) {
      passed_over.push_back(refusal.cause());
      has_storage = has_storage || volume.medium != Medium::Memory;
    }
  }
  const std::string reason =
      fmt::format("no disk was found to measure ({}); if there is one, point `path` at it",
                  join(passed_over, "; "));
  // A disk behind a cache is still the machine's, so its gates are not waived.
  if (has_storage) throw Skip(reason);
  throw Inapplicable(reason);
}

}  // namespace ikbench::storage
