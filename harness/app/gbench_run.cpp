#include "harness/app/gbench_run.h"

#include <fmt/format.h>

#include "harness/base/digest.h"
#include "harness/base/mistake.h"
#include "harness/base/text.h"
#include "harness/formats/gbench_json.h"
#include "harness/os/descriptor.h"
#include "harness/os/files.h"
#include "harness/records/case_record.h"

namespace ikbench::app {
namespace {

constexpr const char* kName = "gbench";

/// The file does not name the CPU, so its caches must do.
std::string describe_cpu(const formats::GbenchContext& context) {
  std::vector<std::string> caches;
  for (const formats::GbenchCache& cache : context.caches) {
    if (cache.type != "Instruction")
      caches.push_back(
          fmt::format("L{} {}", cache.level, format_bytes(static_cast<double>(cache.bytes))));
  }
  return caches.empty() ? "an unknown CPU" : "a CPU with " + join(caches, ", ");
}

MetricReport metric_of(const formats::GbenchBenchmark& benchmark, const char* name,
                       double formats::GbenchRepetition::* member) {
  MetricReport metric{
      .name = name, .unit = unit::kSeconds, .better = Better::Lower, .headline = true};
  Samples samples;
  for (const formats::GbenchRepetition& each : benchmark.repetitions)
    samples.push_back(each.*member);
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

}  // namespace

std::optional<records::StoredRun> read_gbench_run(const std::string& path) {
  if (!is_file(path)) return std::nullopt;
  formats::GbenchFile file;
  std::string text;
  try {
    text = read_file(path, formats::kLargestGbenchJson);
    if (text.find("\"evidence_id\"") != std::string::npos) return std::nullopt;
    file = formats::parse_gbench_json(text);
  } catch (const std::runtime_error& error) {
    throw Mistake(fmt::format("cannot read {}: {}", path, error.what()),
                  "give a run, or a file that --benchmark_out wrote as JSON");
  }
  records::StoredRun stored{
      .plan = {.benchmarks = {{kName, kName}}},
      .machine = Json{{"cpu", describe_cpu(file.context)}, {"cpu_count", file.context.cpu_count}},
      .run = {.suites = {std::filesystem::path(path).filename()},
              .machine = describe_cpu(file.context),
              .ended = std::chrono::system_clock::now(),
              .limitations = {
                  fmt::format("read from {}, SHA-256 {}", path, sha256_of(text).substr(0, 16))}}};
  for (const formats::GbenchBenchmark& benchmark : file.benchmarks) {
    const std::vector<Coordinate> axes{{"name", benchmark.name}};
    stored.run.cases.push_back(
        {.index = stored.plan.cases.size(),
         .id = case_id(kName, axes),
         .benchmark = kName,
         .workload = kName,
         .axes = axes,
         .status = benchmark.error     ? Status::Error
                   : benchmark.skipped ? Status::Skipped
                                       : Status::Ok,
         .reason = benchmark.error.value_or(benchmark.skipped.value_or("")),
         .metrics = {metric_of(benchmark, "time", &formats::GbenchRepetition::real_time),
                     metric_of(benchmark, "cpu_time", &formats::GbenchRepetition::cpu_time)}});
    stored.plan.cases.push_back({.id = stored.run.cases.back().id,
                                 .axes = axes,
                                 .settings = {.shown = Json{{"name", benchmark.name}}}});
  }
  return stored;
}

}  // namespace ikbench::app
