// The device workloads on a real OpenCL driver, which is PoCL where there is no GPU.

#include <benchmark/benchmark.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <tuple>

#include "harness/workloads/builtin.h"

namespace ikbench {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

CaseContext case_with(const Json::object_t& changes) {
  CaseContext context{.parameters = Json{{"direction", "h2d"},
                                         {"size", 4096},
                                         {"host_memory", "pinned"},
                                         {"backend", "opencl"},
                                         {"device", 0},
                                         {"link", "auto"},
                                         {"contend", "none"}},
                      .seed = 42};
  context.parameters = overlay(context.parameters.json(), changes);
  return context;
}

/// Runs one sample, and gives the time of an iteration.
Seconds run_sample(Loop& loop, int iterations) {
  struct Capture : benchmark::BenchmarkReporter {
    bool ReportContext(const Context& /*context*/) override { return true; }
    void ReportRuns(const std::vector<Run>& runs) override {
      total = Seconds(runs.at(0).real_accumulated_time);
    }
    Seconds total{0};
  } capture;
  benchmark::RegisterBenchmark("case", [&loop](benchmark::State& state) { loop.run(state); })
      ->Iterations(iterations)
      ->UseManualTime();
  benchmark::RunSpecifiedBenchmarks(&capture, "case");
  benchmark::ClearRegisteredBenchmarks();
  return capture.total / iterations;
}

using Route = std::tuple<std::string, std::string>;
class OpenClCopy : public ::testing::TestWithParam<Route> {};

TEST_P(OpenClCopy, DeliversItsBytesInNoMoreTimeThanPassed) {
  const auto& [direction, host_memory] = GetParam();
  // More than one piece of the read-back, and no whole number of words.
  constexpr int kSize = (4 << 20) + 3;
  const auto workload = make_device_copy_workload();
  const auto loop = workload->prepare(
      case_with({{"direction", direction}, {"host_memory", host_memory}, {"size", kSize}}));
  loop->start_measuring();
  const auto start = Clock::now();
  const Seconds time = run_sample(*loop, 3);
  EXPECT_GT(time.count(), 0);
  EXPECT_LT(3 * time, Clock::now() - start);

  const Sample sample = loop->describe_sample(Seconds(1));
  EXPECT_EQ(sample.at("copy_rate"), direction == "bidirectional" ? 2 * kSize : kSize);
  EXPECT_EQ(sample.at("bandwidth"), direction == "h2d" || direction == "d2h" ? kSize : 2 * kSize);
  Result result;
  loop->finish(result);
  EXPECT_THAT(result.subject, HasSubstr("(OpenCL"));
}

TEST_P(OpenClCopy, WarmUpCopiesDoNotPassForMeasuredOnes) {
  const auto& [direction, host_memory] = GetParam();
  const auto workload = make_device_copy_workload();
  const auto loop =
      workload->prepare(case_with({{"direction", direction}, {"host_memory", host_memory}}));
  run_sample(*loop, 1);
  loop->start_measuring();
  Result result;
  EXPECT_THAT([&] { loop->finish(result); },
              ThrowsMessage<std::runtime_error>(HasSubstr("wrong byte is at offset 0 of 4096")));
}

INSTANTIATE_TEST_SUITE_P(Routes, OpenClCopy,
                         ::testing::Values(Route{"h2d", "pinned"}, Route{"h2d", "pageable"},
                                           Route{"d2h", "pinned"}, Route{"d2h", "pageable"},
                                           Route{"bidirectional", "pinned"},
                                           Route{"d2d", "pinned"}),
                         [](const auto& test) {
                           return std::get<0>(test.param) + "_" + std::get<1>(test.param);
                         });

TEST(OpenClSkips, ASizeThatCannotFit) {
  EXPECT_THROW(make_device_copy_workload()->prepare(case_with({{"size", std::int64_t{1} << 50}})),
               Skip);
}

TEST(OpenClSkips, ADeviceThatIsNotThere) {
  EXPECT_THAT([] { make_device_copy_workload()->prepare(case_with({{"device", 99}})); },
              ThrowsMessage<Skip>(HasSubstr("there is no device 99")));
}

TEST(OpenClPinnedLimit, IsALowerBoundAtItsCap) {
  const Result result = make_pinned_limit_workload()->measure(case_with({{"cap", 16 << 20}}));
  EXPECT_EQ(std::get<Exact>(result.metrics.at("pinnable")).value, 16 << 20);
  EXPECT_EQ(std::get<Exact>(result.metrics.at("capped")).value, 1);
}

}  // namespace
}  // namespace ikbench
