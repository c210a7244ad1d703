#include "harness/doctor/python_packages.h"

#include <algorithm>
#include <set>

#include "harness/base/regex.h"
#include "harness/base/text.h"
#include "harness/os/files.h"
#include "harness/os/system_files.h"

namespace ikbench::doctor {
namespace {

namespace fs = std::filesystem;

void add_sites_under(const fs::path& prefix, std::vector<fs::path>& sites) {
  for (const fs::path& entry : entries_of(prefix / "lib")) {
    if (!entry.filename().string().starts_with("python")) continue;
    for (const char* name : {"site-packages", "dist-packages"}) sites.push_back(entry / name);
  }
}

std::optional<fs::path> prefix_of_python(const Variables& variables) {
  for (const std::string& folder : folders_in(variables, "PATH")) {
    if (is_there(fs::path(folder) / "python3"))
      return (fs::path(folder) / "").parent_path().parent_path();
  }
  return std::nullopt;
}

std::string normalised(std::string_view name) {
  return replace_all(to_lower(name), "_", "-");
}

/// From "Requires-Dist: nvidia-cudnn-cu12==9.1.0.70; …" or "… nvidia-cudnn-cu12 (==9.1.0.70)".
std::optional<Package> cudnn_pin_of(const Package& package) {
  static const Regex pin(
      R"((?m)^requires-dist: (nvidia-cudnn-cu[^ (=;\n]*)[^;\n]*?== *([^ );\r\n]*))");
  const std::string metadata = normalised(read_line(package.record / "METADATA").value_or(""));
  const auto found = pin.search(metadata);
  if (!found) return std::nullopt;
  return Package{std::string(found->at(1)), std::string(found->at(2))};
}

}  // namespace

std::vector<fs::path> site_folders(const Variables& variables,
                                   const std::vector<std::string>& mapped) {
  std::vector<fs::path> sites;
  for (const std::string& file : mapped) {
    for (const std::string_view name : {"/site-packages/", "/dist-packages/"}) {
      if (const std::size_t at = file.find(name); at != file.npos)
        sites.emplace_back(file.substr(0, at + name.size() - 1));
    }
  }
  for (const std::string& folder : folders_in(variables, "PYTHONPATH")) sites.emplace_back(folder);
  for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    for (const std::string& prefix : folders_in(variables, name)) add_sites_under(prefix, sites);
  }
  const std::optional<fs::path> prefix = prefix_of_python(variables);
  if (prefix) add_sites_under(*prefix, sites);
  std::error_code absent;
  // A virtual environment does not see the user's packages or the system's.
  if (!variables.contains("VIRTUAL_ENV") &&
      !(prefix && fs::exists(*prefix / "pyvenv.cfg", absent))) {
    for (const std::string& home : folders_in(variables, "HOME"))
      add_sites_under(home + "/.local", sites);
    for (const char* system : {"/usr/local", "/usr"}) add_sites_under(system_path(system), sites);
  }
  std::set<fs::path> seen;
  for (fs::path& site : sites) site = fs::canonical(site, absent);
  std::erase_if(sites,
                [&](const fs::path& site) { return site.empty() || !seen.insert(site).second; });
  return sites;
}

std::vector<Package> gpu_packages_in(const fs::path& site) {
  static const std::set<std::string> frameworks{"torch", "triton", "vllm", "sglang"};
  std::vector<Package> packages;
  for (const fs::path& entry : entries_of(site)) {
    const std::vector<std::string> parts = split(entry.stem().string(), '-');
    if (entry.extension() != ".dist-info" || parts.size() != 2) continue;
    const std::string name = normalised(parts.front());
    if (frameworks.contains(name) || name.starts_with("nvidia-"))
      packages.push_back({name, parts.back(), entry});
  }
  std::ranges::sort(packages, {}, &Package::name);
  return packages;
}

Json describe_packages(const std::vector<fs::path>& sites) {
  std::vector<Package> packages;
  for (const fs::path& site : sites) append(packages, gpu_packages_in(site));
  Json::array_t described;
  for (const Package& package : packages) {
    Json& entry = described.emplace_back(Json{{"name", package.name},
                                              {"version", package.version},
                                              {"folder", package.record.parent_path().string()}});
    const std::optional<Package> pin = cudnn_pin_of(package);
    if (!pin) continue;
    const auto installed = std::ranges::find(packages, pin->name, &Package::name);
    entry["cudnn"] = Json{{"name", pin->name},
                          {"pinned", pin->version},
                          {"installed", installed == packages.end() ? Json() : installed->version}};
  }
  return described;
}

}  // namespace ikbench::doctor
