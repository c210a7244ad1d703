#include "harness/doctor/owners.h"

#include <algorithm>

#include "harness/base/regex.h"
#include "harness/base/text.h"
#include "harness/doctor/python_packages.h"
#include "harness/os/descriptor.h"
#include "harness/os/files.h"
#include "harness/os/system_files.h"

namespace ikbench::doctor {
namespace {

namespace fs = std::filesystem;

/// As torch/lib and nvidia/cudnn/lib do, a library lies a few levels below its packages' folder.
constexpr int kDeepest = 4;

std::string content_of(const fs::path& file) {
  constexpr std::size_t kLargest = 64 << 20;
  return try_read_file(file, kLargest).value_or("");
}

bool mentions(const fs::path& list, const std::string& text) {
  return content_of(list).find(text) != std::string::npos;
}

bool is_likely(const std::string& package) {
  static const Regex words("cuda|cudnn|cublas|nvrtc|nccl|nvidia|hip");
  return words.is_in(package);
}

std::optional<Owner> pip_owner(const fs::path& file, const fs::path& site) {
  for (const Package& package : gpu_packages_in(site)) {
    if (mentions(package.record / "RECORD", file.lexically_relative(site).string() + ","))
      return Owner{"pip", package.name, package.version};
  }
  return std::nullopt;
}

/// conda-meta holds a NAME-VERSION-BUILD.json for each package.
std::optional<Owner> conda_owner(const fs::path& file, const fs::path& prefix) {
  for (const fs::path& entry : entries_of(prefix / "conda-meta")) {
    std::vector<std::string> parts = split(entry.stem().string(), '-');
    if (parts.size() < 3 || !is_likely(entry.filename()) ||
        !mentions(entry, '"' + file.lexically_relative(prefix).string() + '"')) {
      continue;
    }
    const std::string version = parts[parts.size() - 2];
    parts.resize(parts.size() - 2);
    return Owner{"conda", join(parts, "-"), version};
  }
  return std::nullopt;
}

std::optional<Owner> dpkg_owner(const fs::path& file) {
  const fs::path database = system_path("/var/lib/dpkg");
  for (const fs::path& entry : entries_of(database / "info")) {
    const std::string name = split(entry.stem().string(), ':').front();
    if (entry.extension() != ".list" || !is_likely(name) ||
        !mentions(entry, file.string() + "\n")) {
      continue;
    }
    const std::string status = "\n" + content_of(database / "status");
    const std::size_t start = std::min(status.find("\nPackage: " + name + "\n"), status.size());
    return Owner{"dpkg", name,
                 field_of(std::string_view(status).substr(start), "Version").value_or("")};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Owner> owner_of(const fs::path& file) {
  fs::path above = file.parent_path();
  for (int level = 0; level < kDeepest; ++level) {
    above = above.parent_path();
    if (auto owner = pip_owner(file, above)) return owner;
    if (auto owner = conda_owner(file, above)) return owner;
  }
  return dpkg_owner(file);
}

}  // namespace ikbench::doctor
