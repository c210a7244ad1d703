#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace ikbench::doctor {

struct Owner {
  /// "pip", "conda" or "dpkg".
  std::string manager;
  std::string package;
  std::string version;
};

/// The package that installed a GPU library. It looks only in packages with likely names.
std::optional<Owner> owner_of(const std::filesystem::path& file);

}  // namespace ikbench::doctor
