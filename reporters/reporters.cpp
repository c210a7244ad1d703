#include "reporters/reporters.h"

#include "reporters/nodes.h"

namespace ikbench::reporters {

std::span<const Reporter> all_reporters() {
  static constexpr Reporter kReporters[] = {
      {.name = "console", .render = console_report, .knows_nodes = true},
      {.name = "json", .render = json_report, .knows_nodes = true},
      {.name = "html", .render = html_report, .knows_nodes = true},
      {.name = "nodes", .render = nodes_report, .knows_nodes = true},
      {"junit", junit_report},
      {"markdown", markdown_report},
      {"csv", csv_report},
      {"gbench", gbench_report},
      {"bencher", bencher_report},
      {.name = "prometheus", .render = prometheus_report, .watched = true, .knows_nodes = true},
  };
  return kReporters;
}

std::string render(const Reporter& reporter, const JudgedRun& run,
                   const Presentation& presentation) {
  if (run.nodes.empty() || reporter.knows_nodes) return reporter.render(run, presentation);
  return reporter.render(as_one_run(run), presentation);
}

}  // namespace ikbench::reporters
