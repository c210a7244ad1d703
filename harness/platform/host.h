#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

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

/// Whether the kernel is gVisor's, which plays Linux inside a sandbox.
bool is_gvisor();

/// Whether a variable is known to change speed, or which device is used.
bool bears_on_speed(std::string_view variable);

bool is_optimised_build();

}  // namespace ikbench::platform
