#include "reporters/reporters.h"

namespace ikbench::reporters {

std::span<const Reporter> all_reporters() {
  static constexpr Reporter kReporters[] = {
      {"console", console_report},
      {"json", json_report},
  };
  return kReporters;
}

}  // namespace ikbench::reporters
