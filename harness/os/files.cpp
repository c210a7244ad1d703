#include "harness/os/files.h"

#include <algorithm>

namespace ikbench {
namespace {

namespace fs = std::filesystem;

thread_local std::error_code ignored_error;

}  // namespace

bool is_there(const fs::path& path) {
  return fs::exists(path, ignored_error);
}

bool is_file(const fs::path& path) {
  return fs::is_regular_file(path, ignored_error);
}

bool is_folder(const fs::path& path) {
  return fs::is_directory(path, ignored_error);
}

bool lies_in(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

fs::path real_path(const fs::path& path) {
  return fs::canonical(path, ignored_error);
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  return {fs::directory_iterator(folder, ignored_error), {}};
}

}  // namespace ikbench
