// The copy of a library that is loaded is often not the one that its user thinks.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/base/regex.h"
#include "harness/base/text.h"
#include "harness/doctor/owners.h"
#include "harness/doctor/probes.h"
#include "harness/doctor/python_packages.h"
#include "harness/os/descriptor.h"
#include "harness/os/files.h"
#include "harness/os/system_files.h"
#include "harness/platform/host.h"

namespace ikbench::doctor {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLargestList = 64 << 20;
constexpr std::string_view kDeleted = " (deleted)";

/// Takes libcudnn_ops.so.9, libcublasLt.so.12 and a wheel's libcudart-d0da41ae.so.11.0 too.
std::optional<std::string> family_of(const std::string& file) {
  static const Regex name(
      R"(^(?:(libcudnn)_[^.]*|(libcublas)Lt|(lib(?:cuda|cudart|cublas|cudnn|nvrtc|nccl|amdhip64))))"
      R"((?:[-.].*)?\.so(?:\.|$))");
  const auto found = name.search(file);
  // These parts are versioned in their own ways.
  if (!found || file.starts_with("libnvrtc-builtins") || file.starts_with("libnccl-")) return {};
  return fmt::format("{}{}{}", found->at(1), found->at(2), found->at(3));
}

/// The copies of one family in one folder.
struct Install {
  std::set<std::string> files;
  std::vector<std::string> sources;
  bool loaded = false;
  bool deleted = false;
};

class Inventory {
 public:
  void add_mapped(std::string path) {
    const bool deleted = path.ends_with(kDeleted);
    if (deleted) path.resize(path.size() - kDeleted.size());
    if (Install* install = add(path, path, "")) {
      install->loaded = true;
      install->deleted = install->deleted || deleted;
      // Its other parts are loaded from beside it, when they are first needed.
      if (!deleted) add_folder(fs::path(path).parent_path(), "");
    }
  }

  void add_file(const fs::path& file, const char* source) {
    if (!family_of(file.filename())) return;
    std::error_code absent;
    if (const fs::path real = fs::canonical(file, absent); !absent) add(file, real, source);
  }

  void add_folder(const fs::path& folder, const char* source) {
    for (const fs::path& entry : entries_of(folder)) add_file(entry, source);
  }

  Json describe() const {
    Json::array_t described;
    for (const auto& [key, install] : installs_) {
      const auto& [folder, family] = key;
      const std::optional<Owner> owner = owner_of(folder / *install.files.begin());
      described.emplace_back(
          Json{{"family", family},
               {"folder", folder.string()},
               {"files", Json::array_t(install.files.begin(), install.files.end())},
               {"versions", versions_of(install)},
               {"package",
                owner ? fmt::format("{} {} ({})", owner->package, owner->version, owner->manager)
                      : Json()},
               {"found_through", install.sources},
               {"loaded", install.loaded},
               {"deleted", install.deleted}});
    }
    return described;
  }

 private:
  Install* add(const fs::path& name, const fs::path& real, const std::string& source) {
    const std::optional<std::string> family = family_of(name.filename());
    if (!family) return nullptr;
    Install& install = installs_[{real.parent_path(), *family}];
    install.files.insert(real.filename());
    if (!source.empty()) add_once(install.sources, source);
    return &install;
  }

  /// As the files' names give them. Some packages copy 9.1.0 to 9 where others make a link.
  static std::vector<std::string> versions_of(const Install& install) {
    std::set<std::string> all;
    for (const std::string& file : install.files) {
      if (const std::size_t at = file.find(".so."); at != file.npos)
        all.insert(file.substr(at + 4));
    }
    std::vector<std::string> versions;
    std::ranges::copy_if(all, std::back_inserter(versions), [&](const std::string& version) {
      const bool is_soname = version == "1" && all.size() > 1;
      return !is_soname && std::ranges::none_of(all, [&](const std::string& other) {
        return other.starts_with(version + ".");
      });
    });
    return versions;
  }

  std::map<std::pair<fs::path, std::string>, Install> installs_;
};

std::vector<std::string> files_mapped_by(int pid) {
  std::set<std::string> files;
  for (const std::string& line :
       split(read_file(fmt::format("/proc/{}/maps", pid), kLargestList), '\n')) {
    if (const std::size_t start = line.find('/'); start != line.npos)
      files.insert(line.substr(start));
  }
  return {files.begin(), files.end()};
}

/// The cache's format has changed over time, but always ends with whole paths, each before a NUL.
void add_linker_cache(Inventory& inventory) {
  const fs::path cache = system_path("/etc/ld.so.cache");
  if (!fs::exists(cache)) return;
  for (const std::string& text : split(read_file(cache, kLargestList), '\0')) {
    if (text.starts_with('/')) inventory.add_file(text, "the linker's cache");
  }
}

void add_installed(Inventory& inventory, const Variables& variables,
                   const std::vector<fs::path>& sites) {
  for (const std::string& folder : folders_in(variables, "LD_LIBRARY_PATH"))
    inventory.add_folder(folder, "LD_LIBRARY_PATH");
  add_linker_cache(inventory);
  for (const char* name : {"CUDA_HOME", "CUDA_PATH", "ROCM_PATH", "CONDA_PREFIX"}) {
    for (const std::string& home : folders_in(variables, name)) {
      for (const char* inner : {"/lib64", "/lib"}) inventory.add_folder(home + inner, name);
    }
  }
  for (const char* usual : {"/usr/local/cuda/lib64", "/opt/rocm/lib"})
    inventory.add_folder(system_path(usual), "its usual place");
  for (const fs::path& site : sites) {
    inventory.add_folder(site / "torch/lib", "Python");
    for (const fs::path& entry : entries_of(site / "nvidia"))
      inventory.add_folder(entry / "lib", "Python");
  }
}

bool sees_other_files(int pid) {
  std::error_code unknown;
  return fs::read_symlink(fmt::format("/proc/{}/ns/mnt", pid), unknown) !=
         fs::read_symlink("/proc/self/ns/mnt", unknown);
}

}  // namespace

Json probe_software(std::optional<int> pid) {
  const Variables variables = variables_of(pid);
  const std::vector<std::string> mapped = pid ? files_mapped_by(*pid) : std::vector<std::string>();
  const std::vector<fs::path> sites = site_folders(variables, mapped);
  Inventory inventory;
  for (const std::string& file : mapped) inventory.add_mapped(file);
  add_installed(inventory, variables, sites);
  Json relevant = Json::object();
  for (const auto& [name, value] : variables) {
    if (platform::bears_on_speed(name)) relevant[name] = value;
  }
  Json process;
  if (pid) {
    process = Json{{"pid", *pid},
                   {"name", read_line(fmt::format("/proc/{}/comm", *pid))},
                   {"own_mounts", sees_other_files(*pid)}};
  }
  return Json{{"process", process},
              {"libraries", inventory.describe()},
              {"packages", describe_packages(sites)},
              {"variables", relevant},
              {"environment", Json::object_t(variables.begin(), variables.end())}};
}

}  // namespace ikbench::doctor
