#include "reporters/noise.h"

#include <fmt/format.h>
#include <cmath>
#include "harness/base/json.h"
#include "reporters/layout.h"

namespace ikbench::reporters {
namespace {

/// Rounded up, so that it can be written into a gate.
std::string percent_rounded_up(std::optional<double> share) {
  if (!share || !std::isfinite(*share)) return "-";
  if (*share >= 0.1) return fmt::format("{:.0f}%", std::ceil(*share * 100));
  return fmt::format("{:.1f}%", std::ceil(*share * 1000) / 10);
}

}  // namespace

std::string noise_console(const std::vector<Noise>& rows, const JudgedRun& run,
                          std::size_t rounds) {
  const std::string history = fmt::format("last:{}", rounds);
  std::vector<std::vector<std::string>> table{
      {"case", "metric", "variants", "blocks", history, "one run", "noise"}};
  for (const Noise& row : rows) {
    if (!row.reason.empty()) {
      table.push_back({row.case_id, row.reason});
      continue;
    }
    table.push_back({row.case_id, row.metric, percent_rounded_up(row.paired_tolerance),
                     std::to_string(row.blocks), percent_rounded_up(row.history_tolerance),
                     percent_rounded_up(row.one_run_tolerance),
                     percent_rounded_up(row.between_runs)});
  }
  return "The least tolerance with which identical code passes 9 times in 10, by baseline:\n\n" +
         tabulate(table, 2) + "\n" +
         wrap("", 0,
              "A gate catches a change of twice its tolerance about as often. With one "
              "stored run, give it the `noise` shown. These runs were moments apart; "
              "runs on different days differ more. A - means that there were too few "
              "blocks or runs to tell, or that no tolerance would do.") +
         "\n" + wrap("Machine   ", 10, run.machine);
}

std::string noise_json(const std::vector<Noise>& rows, const JudgedRun& run, std::size_t rounds) {
  Json::array_t cases;
  for (const Noise& row : rows) {
    cases.emplace_back(Json{{"id", row.case_id},
                            {"metric", row.metric.empty() ? Json() : row.metric},
                            {"reason", row.reason.empty() ? Json() : row.reason},
                            {"blocks", row.blocks},
                            {"noise", row.between_runs},
                            {"tolerance", Json{{"paired", row.paired_tolerance},
                                               {"history", row.history_tolerance},
                                               {"one_run", row.one_run_tolerance}}}});
  }
  return indented_json(Json{{"schema", "ikbench.noise.v1"},
                            {"run", run.id},
                            {"machine", run.machine},
                            {"rounds", rounds},
                            {"cases", std::move(cases)}});
}

}  // namespace ikbench::reporters
