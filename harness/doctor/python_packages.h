#pragma once

// Python's packages, read from their files. No interpreter is started.

#include <filesystem>
#include <string>
#include <vector>

#include "harness/doctor/probes.h"

namespace ikbench::doctor {

/// The folders that hold the packages of the Python that these variables lead to, and any that one
/// of the `mapped` files lies in.
std::vector<std::filesystem::path> site_folders(const Variables& variables,
                                                const std::vector<std::string>& mapped);

struct Package {
  /// In lower case, with hyphens.
  std::string name;
  std::string version;
  /// Its `.dist-info`.
  std::filesystem::path record;
};

/// Those that bear on GPUs: the frameworks, the servers and `nvidia-*`.
std::vector<Package> gpu_packages_in(const std::filesystem::path& site);

/// With a framework's pin on cuDNN beside what is installed.
Json describe_packages(const std::vector<std::filesystem::path>& sites);

}  // namespace ikbench::doctor
