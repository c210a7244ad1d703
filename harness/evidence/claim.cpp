#include "harness/evidence/claim.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "harness/base/json.h"
#include "harness/base/lists.h"
#include "harness/evidence/archive.h"

namespace ikbench::evidence {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFolder = ".unfinished";
constexpr std::size_t kLargestNotes = 16 << 20;

Json notes_in(const fs::path& file) {
  try {
    return fs::is_regular_file(file) ? parse_json(read_file(file, kLargestNotes)) : Json();
  } catch (const std::runtime_error&) {
    return {};
  }
}

}  // namespace

Claim Claim::make(const fs::path& store, const std::string& plan, const Json& notes) {
  const fs::path file = store / kFolder / plan;
  fs::create_directories(file.parent_path());
  Descriptor lock(::open(file.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!lock) throw_errno("cannot write " + file.string());
  // NFS carries the lock of a file that is open for writing to other machines.
  ::flock(lock.get(), LOCK_EX);
  write_all(lock.get(), indented_json(notes), file);
  ::fsync(lock.get());
  return {file, std::move(lock)};
}

std::optional<Claim> Claim::take(const fs::path& store, const std::string& plan) {
  const fs::path file = store / kFolder / plan;
  Descriptor lock(::open(file.c_str(), O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  // A file system without locks fails otherwise, and then the user's word is taken.
  if (!lock || (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK))
    return std::nullopt;
  struct stat status{};
  if (::fstat(lock.get(), &status) != 0 || status.st_nlink == 0) return std::nullopt;
  return Claim(file, std::move(lock));
}

void Claim::withdraw() {
  ::unlink(file_.c_str());
  lock_.close();
}

std::vector<UnfinishedRun> unfinished_runs(const fs::path& store) {
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  std::error_code gone;
  for (const fs::directory_entry& entry : fs::directory_iterator(store / kFolder, gone)) {
    if (is_id(entry.path().filename().string()))
      files.emplace_back(entry.last_write_time(gone), entry.path());
  }
  std::ranges::sort(files, std::greater());
  return list_of(files, [](const auto& each) {
    return UnfinishedRun{each.second.filename(), notes_in(each.second)};
  });
}

}  // namespace ikbench::evidence
