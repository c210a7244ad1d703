// Google Benchmark's JSON, for compare.py and for dashboards that chart every row they are given.

#include <algorithm>
#include <cmath>

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "reporters/changes.h"
#include "reporters/reporters.h"
#include "reporters/summary.h"

namespace ikbench::reporters {
namespace {

constexpr double kNanoseconds = 1e9;

/// Keys that mean something to readers, though our rows do not always have them.
constexpr std::string_view kReserved[] = {"time",           "label",          "aggregate_name",
                                          "aggregate_unit", "error_occurred", "error_message",
                                          "skipped",        "skip_message"};

const Figure* time_named(const CaseReport& report, std::string_view name) {
  const MetricReport* metric = report.metric(name);
  return metric != nullptr && metric->unit == unit::kSeconds ? metric->figure() : nullptr;
}

Json row_of(const CaseReport& report, const Figure& time, std::size_t index,
            const std::string& note) {
  const Figure* cpu_time = time_named(report, "cpu_time");
  Json row{{"name", report.id},
           {"family_index", index},
           {"per_family_instance_index", 0},
           {"run_name", report.id},
           {"run_type", "iteration"},
           {"repetitions", 1},
           {"repetition_index", 0},
           {"threads", 1},
           {"iterations", time.n.value_or(1)},
           {"real_time", time.value * kNanoseconds},
           {"cpu_time", (cpu_time != nullptr ? *cpu_time : time).value * kNanoseconds},
           {"time_unit", "ns"}};
  std::vector<std::string> labels;
  // compare.py cannot read a row without a number there.
  if (cpu_time == nullptr) labels.emplace_back("cpu_time was not measured, and repeats real_time");
  if (!note.empty()) labels.push_back(note);
  if (!labels.empty()) row["label"] = join(labels, "; ");
  for (const MetricReport& metric : report.metrics) {
    const bool taken =
        find_member(row, metric.name) != nullptr || std::ranges::count(kReserved, metric.name) > 0;
    if (!taken && metric.figure() != nullptr && std::isfinite(metric.figure()->value))
      row[metric.name] = metric.figure()->value;
  }
  return row;
}

}  // namespace

std::string gbench_report(const JudgedRun& run, const Presentation& /*presentation*/) {
  const CaseNotes notes(run);
  Json::array_t rows;
  for (const CaseReport& report : run.cases) {
    const Figure* time = time_named(report, "time");
    if (report.status == Status::Ok && time != nullptr)
      rows.push_back(row_of(report, *time, rows.size(), notes.of(report.id)));
  }
  Json context{{"date", end_time(run)},
               {"executable", "ikbench"},
               {"json_schema_version", 1},
               {"ikbench_run", run.id},
               {"ikbench_verdict", name_of(run.outcome)},
               {"ikbench_machine", run.machine}};
  // A case without a time has no row to say it in.
  std::vector<std::string> said;
  for (const Remark& remark : notes.remarks())
    said.push_back(remark.name_cases() + ": " + remark.text);
  if (!said.empty()) context["ikbench_notes"] = join(said, "\n");
  Json report{{"context", std::move(context)}};
  report["benchmarks"] = std::move(rows);
  return indented_json(report);
}

}  // namespace ikbench::reporters
