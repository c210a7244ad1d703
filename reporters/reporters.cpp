#include "reporters/reporters.h"

namespace ikbench::reporters {

std::span<const Reporter> all_reporters() {
  static constexpr Reporter kReporters[] = {
      {"console", console_report},
      {"json", json_report},
      {"junit", junit_report},
      {"markdown", markdown_report},
      {"csv", csv_report},
      {"gbench", gbench_report},
      {"bencher", bencher_report},
      {.name = "prometheus", .render = prometheus_report, .watched = true},
  };
  return kReporters;
}

}  // namespace ikbench::reporters
