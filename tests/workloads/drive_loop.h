#pragma once

// Takes a sample from a Loop as the runner does.

#include <benchmark/benchmark.h>
#include <ikbench/interface.h>

#include <exception>
#include <vector>

namespace ikbench {

/// Runs a manually timed loop, and gives its metrics with `time`.
inline Sample take_sample(Loop& loop, int iterations = 1) {
  struct Reporter : benchmark::BenchmarkReporter {
    bool ReportContext(const Context& /*context*/) override { return true; }
    void ReportRuns(const std::vector<Run>& runs) override {
      time = runs.at(0).real_accumulated_time / static_cast<double>(runs.at(0).iterations);
    }
    double time = 0;
  } reporter;
  std::exception_ptr failure;
  const auto body = [&](benchmark::State& state) {
    try {
      loop.run(state);
    } catch (...) {
      failure = std::current_exception();
      state.SkipWithError("failed");
    }
  };
  benchmark::RegisterBenchmark("sample", body)->Iterations(iterations)->UseManualTime();
  benchmark::RunSpecifiedBenchmarks(&reporter, "sample");
  benchmark::ClearRegisteredBenchmarks();
  if (failure) std::rethrow_exception(failure);
  Sample sample = loop.describe_sample(Seconds(reporter.time));
  sample["time"] = reporter.time;
  return sample;
}

}  // namespace ikbench
