#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace ikbench::platform {

/// Facts that bear on speed. None tells this machine from another of its kind.
struct Host {
  std::optional<std::string> os;
  std::string kernel;
  std::string architecture;
  std::optional<std::string> cpu;
  std::optional<std::int64_t> memory;
  std::optional<std::string> governor;
  std::optional<std::string> huge_pages;
  bool container = false;
};

Host describe_host();

}  // namespace ikbench::platform
