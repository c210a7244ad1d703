#pragma once

#include <cstdint>

namespace ikbench::platform {

/// In bytes.
struct Traffic {
  std::uint64_t read = 0;
  std::uint64_t written = 0;
};

}  // namespace ikbench::platform
