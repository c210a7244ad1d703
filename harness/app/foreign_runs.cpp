#include "harness/app/foreign_runs.h"

#include <fmt/format.h>

#include "harness/base/digest.h"
#include "harness/base/mistake.h"
#include "harness/base/text.h"
#include "harness/evidence/redactor.h"
#include "harness/formats/gbench_json.h"
#include "harness/formats/result_file.h"
#include "harness/os/descriptor.h"
#include "harness/os/files.h"
#include "harness/records/case_record.h"

namespace ikbench::app {
namespace {

MetricReport metric_of(const char* name, const Samples& samples) {
  MetricReport metric{
      .name = name, .unit = unit::kSeconds, .better = Better::Lower, .headline = true};
  if (samples.empty()) {
    metric.missing = "the benchmark did not run";
  } else {
    metric.figures = records::figures_of(samples, false);
    // Such a file often has one repetition, for which a declared `noise` must answer.
    Figure& median = metric.figures.at(Statistic::Median);
    if (!median.low || !median.high) median = {median.value, median.n};
  }
  return metric;
}

struct ReadFile {
  std::string path;
  std::string sha256;
  formats::ResultFile results;
};

/// Nothing if the path is no file, or is a record.
std::optional<ReadFile> read_results(const std::string& path) {
  if (!is_file(path)) return std::nullopt;
  try {
    const std::string text = read_file(path, formats::kLargestGbenchJson);
    if (contains(text, "\"evidence_id\"")) return std::nullopt;
    return ReadFile{path, sha256_of(text), formats::parse_result_file(text)};
  } catch (const std::runtime_error& error) {
    throw Mistake(
        fmt::format("cannot read {}: {}", path, error.what()),
        "give a run, or a file that --benchmark_out, hyperfine or pytest-benchmark wrote as JSON");
  }
}

records::StoredRun as_run(const ReadFile& file) {
  const auto& [tool, cpu, cpu_count, cases] = file.results;
  records::StoredRun stored{
      .plan = {.benchmarks = {{tool, tool}}},
      .machine = Json{{"cpu", cpu}, {"cpu_count", cpu_count}},
      .run = {.suites = {std::filesystem::path(file.path).filename()},
              .machine = cpu,
              .ended = std::chrono::system_clock::now(),
              .limitations = {
                  fmt::format("read from {}, SHA-256 {}", file.path, file.sha256.substr(0, 16))}}};
  const evidence::Redactor redactor;
  for (const formats::TimedCase& timed : cases) {
    // hyperfine's names are command lines.
    const std::vector<Coordinate> axes{{"name", redactor.text(timed.name)}};
    CaseReport& report =
        stored.run.cases.emplace_back(CaseReport{.index = stored.plan.cases.size(),
                                                 .id = case_id(tool, axes),
                                                 .benchmark = tool,
                                                 .workload = tool,
                                                 .axes = axes,
                                                 .status = timed.status,
                                                 .reason = timed.reason,
                                                 .metrics = {metric_of("time", timed.times)}});
    if (tool != "pytest") report.metrics.push_back(metric_of(kCpuTime, timed.cpu_times));
    stored.plan.cases.push_back({.id = report.id,
                                 .axes = axes,
                                 .settings = {.shown = Json{{"name", axes.front().second}}}});
  }
  return stored;
}

}  // namespace

std::optional<ForeignRuns> read_foreign_runs(const std::string& baseline,
                                             const std::string& candidate,
                                             const References& references) {
  std::optional<ReadFile> after = read_results(candidate);
  std::optional<ReadFile> before = read_results(baseline);
  if (!before && !after) return std::nullopt;
  if (!before || !after || before->results.tool != after->results.tool) {
    if (!before || !after)
      references.find_run(after ? baseline : candidate);  // It may be a mistyped path.
    const std::string& tool = (after ? after : before)->results.tool;
    throw Mistake(fmt::format("{}'s JSON can only be compared with another such file",
                              tool == "gbench"   ? "Google Benchmark"
                              : tool == "pytest" ? "pytest-benchmark"
                                                 : tool),
                  "give two files of one tool, or two runs");
  }
  // hyperfine names a result by its command, so an old and a new program have different names.
  if (auto& old = before->results.cases;
      after->results.tool == "hyperfine" && old.size() == 1 && after->results.cases.size() == 1)
    old.front().name = after->results.cases.front().name;
  return ForeignRuns{as_run(*before), as_run(*after)};
}

}  // namespace ikbench::app
