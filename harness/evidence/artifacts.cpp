#include "harness/evidence/artifacts.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/digest.h"
#include "harness/base/text.h"
#include "harness/evidence/envelope.h"
#include "harness/os/files.h"

namespace ikbench::evidence {
namespace {

namespace fs = std::filesystem;

bool leaves_its_start(const fs::path& path) {
  return path.is_absolute() || std::ranges::count(path, "..") > 0;
}

std::string fault_of(const fs::path& folder, const std::string& name, const Json& row) {
  constexpr const char* kOutside = "lies outside the record's folder, and was not opened";
  if (leaves_its_start(name) || name.find('\0') != name.npos) return kOutside;
  if (!fs::exists(folder / name)) return "is missing";
  const fs::path file = fs::canonical(folder / name);
  if (leaves_its_start(file.lexically_relative(fs::canonical(folder)))) return kOutside;
  if (!fs::is_regular_file(file)) return "is not a plain file";
  const std::uintmax_t size = fs::file_size(file);
  if (static_cast<double>(size) != as_number(row, "bytes")) {
    return fmt::format("has been changed: it has {}, and the record says {}",
                       count_of(size, "byte"), as_number(row, "bytes"));
  }
  return sha256_of_file(file) == as_text(row, "sha256") ? "" : "has been changed: its hash differs";
}

}  // namespace

fs::path artifact_folder(const fs::path& file, const std::string& id) {
  fs::path folder = file.has_parent_path() ? file.parent_path() : ".";
  return file.filename() != kRecordFile && is_folder(folder / id) ? folder / id : folder;
}

std::optional<std::string> find_artifact_fault(const fs::path& folder, const Json& row) {
  const std::string& name = as_text(row, "path");
  std::string fault;
  try {
    fault = fault_of(folder, name, row);
  } catch (const std::system_error& error) {
    fault = "cannot be read: " + error.code().message();
  }
  if (fault.empty()) return std::nullopt;
  return fmt::format("the artifact '{}' {}", shorten(name, 200), fault);
}

}  // namespace ikbench::evidence
