// libFuzzer's entry, for the target that IKBENCH_FUZZ names. See ci/fuzz.

#include <cstdint>
#include <cstdlib>

#include "tests/fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const name = std::getenv("IKBENCH_FUZZ");
  static const auto target = ikbench::fuzz::targets().at(name != nullptr ? name : "");
  target({reinterpret_cast<const char*>(data), size});
  return 0;
}
