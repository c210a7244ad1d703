#include "harness/runner/timed_loop.h"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <cmath>
#include <exception>
#include <optional>
#include <stdexcept>
#include <vector>

namespace ikbench::runner {
namespace {

class Capture final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& reported) override {
    rows.insert(rows.end(), reported.begin(), reported.end());
  }

  std::vector<Run> rows;
};

/// Google Benchmark 1.8 renamed these.
template <typename Row>
std::optional<std::string> failure_of(const Row& row) {
  if constexpr (requires { row.skipped; }) {
    if (row.skipped) return row.skip_message;
  } else {
    if (row.error_occurred) return row.error_message;
  }
  return std::nullopt;
}

}  // namespace

LoopTimes time_one_sample(Loop& loop, std::int64_t iterations, bool manual_time, bool process_cpu) {
  std::exception_ptr thrown;
  // The library aborts if a body returns early without SkipWithError.
  const auto body = [&](benchmark::State& state) {
    try {
      loop.run(state);
    } catch (...) {
      thrown = std::current_exception();
    }
    if (!state.error_occurred() && (thrown || state.iterations() < state.max_iterations)) {
      state.SkipWithError("the workload left its loop before the last iteration");
    }
  };
  // Filtering a full registry costs milliseconds a call; registering one case costs microseconds.
  benchmark::ClearRegisteredBenchmarks();
  auto* registered =
      benchmark::RegisterBenchmark("case", body)->Iterations(iterations)->Repetitions(1);
  manual_time ? registered->UseManualTime() : registered->UseRealTime();
  if (process_cpu) registered->MeasureProcessCPUTime();
  Capture capture;
  benchmark::RunSpecifiedBenchmarks(&capture);
  benchmark::ClearRegisteredBenchmarks();

  if (thrown) std::rethrow_exception(thrown);
  if (capture.rows.size() != 1) {
    throw std::runtime_error(
        fmt::format("Google Benchmark gave {} results for one sample", capture.rows.size()));
  }
  const auto& row = capture.rows.front();
  if (const auto failure = failure_of(row)) throw std::runtime_error(*failure);
  const double time = row.real_accumulated_time / static_cast<double>(row.iterations);
  if (!std::isfinite(time) || time <= 0) {
    throw std::runtime_error(
        fmt::format("the loop reported a time of {} s, which cannot be right", time));
  }
  return {Seconds(time), Seconds(row.cpu_accumulated_time / static_cast<double>(row.iterations))};
}

}  // namespace ikbench::runner
