#include "harness/cli/report_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

namespace ikbench::cli {
namespace {

namespace fs = std::filesystem;

Descriptor create(const fs::path& path, int flags, const std::string& shown) {
  Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | flags, 0666));
  if (!file) throw_errno("cannot write " + shown);
  return file;
}

/// A file beside `target`, with an ending that the target's readers pass over.
class Draft {
 public:
  Draft(const fs::path& target, const std::string& shown)
      : path(target.string() + "." + std::to_string(::getpid()) + ".tmp"),
        file(create(path, O_NOFOLLOW, shown)) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { ::unlink(path.c_str()); }

  const std::string path;
  const Descriptor file;
};

}  // namespace

bool is_replaceable(const std::string& path) {
  if (path == "/dev/stdout" || path == "/dev/stderr" || path.starts_with("/dev/fd/") ||
      path.starts_with("/proc/"))
    return false;
  std::error_code ignored;
  const fs::file_type type = fs::status(path, ignored).type();
  return type == fs::file_type::regular ||
         (type == fs::file_type::not_found && fs::path(path).has_filename());
}

bool is_same_file(const std::string& a, const std::string& b) {
  std::error_code absent;
  if (fs::exists(a, absent)) return fs::is_regular_file(a, absent) && fs::equivalent(a, b, absent);
  const fs::path place = fs::weakly_canonical(fs::absolute(a, absent), absent);
  return !absent && place == fs::weakly_canonical(fs::absolute(b, absent), absent);
}

bool has_suites_name(const std::string& path) {
  const fs::path ending = fs::path(path).extension();
  return ending == ".yaml" || ending == ".yml";
}

ReportFile::ReportFile(std::string path, bool watched) : path_(std::move(path)) {
  if (watched && is_replaceable(path_)) {
    replaced_ = fs::weakly_canonical(fs::absolute(path_));
    const Draft trial(replaced_, path_);
  } else {
    file_ = create(path_, 0, path_);
  }
}

void ReportFile::write(std::string_view text) const {
  if (file_) {
    write_all(file_.get(), text, path_);
  } else {
    replace(text);
  }
}

void ReportFile::rewrite(std::string_view text) const {
  if (!file_ || (is_replaceable(path_) && ::ftruncate(file_.get(), 0) == 0 &&
                 ::lseek(file_.get(), 0, SEEK_SET) == 0))
    write(text);
}

void ReportFile::replace(std::string_view text) const {
  try {
    const Draft draft(replaced_, path_);
    write_all(draft.file.get(), text, path_);
    if (::fsync(draft.file.get()) != 0 || std::rename(draft.path.c_str(), replaced_.c_str()) != 0)
      throw_errno("cannot write " + path_);
  } catch (const std::system_error&) {
    std::error_code ignored;
    fs::resize_file(replaced_, 0, ignored);  // Or the earlier report would pass for this one.
    throw;
  }
}

}  // namespace ikbench::cli
