#include "harness/workloads/storage/job_result.h"

#include <gmock/gmock.h>

namespace ikbench::storage {
namespace {

using ::testing::DoubleEq;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// Two threads at depth 4, whose reads take a quarter of a second until `until`.
class JobResult : public ::testing::Test {
 protected:
  void read_until(int until) {
    for (int i = 0; i < 4 * until * 8; ++i) {
      const int quarter = i / 8;
      const Seconds start(quarter / 4.0);
      report_.totals.reads.add(start, start, start + Seconds(0.25));
    }
    report_.cpu.fill(0.064);
  }

  Settings settings_{.block_size = 4096, .depth = 4, .threads = 2, .duration = Seconds(20)};
  JobReport report_{.totals = Totals(Seconds(20)), .engine = "libaio", .depth = 4};
};

TEST_F(JobResult, ADiskOfKnownSpeedReadsTrue) {
  read_until(20);
  const Result result = result_of(settings_, report_);
  const std::map<std::string, double> truth{{"iops", 32},
                                            {"bandwidth", 32 * 4096},
                                            {"time", 1 / 32.0},
                                            {"depth", 4},
                                            {"cpu_per_io", 2e-3}};
  for (const auto& [name, value] : truth)
    EXPECT_THAT(std::get<Samples>(result.metrics.at(name)), Each(DoubleEq(value))) << name;
  EXPECT_EQ(std::get<Distribution>(result.metrics.at("latency")).max(), 0.25);
  EXPECT_THAT(result.findings, ElementsAre());
}

TEST_F(JobResult, AStallThatTheMedianHidesIsNamed) {
  read_until(12);
  EXPECT_THAT(result_of(settings_, report_).findings, ElementsAre(HasSubstr("60% of its median")));
}

TEST_F(JobResult, ABlockingSubmissionHasNoDepth) {
  read_until(20);
  report_.share_submitting = 0.95;
  const Result result = result_of(settings_, report_);
  EXPECT_TRUE(std::holds_alternative<Missing>(result.metrics.at("depth")));
  EXPECT_THAT(result.findings, ElementsAre(HasSubstr("blocked while submitting")));
}

TEST_F(JobResult, NoRequestsIsAnError) {
  EXPECT_THROW(result_of(settings_, report_), std::runtime_error);
}

}  // namespace
}  // namespace ikbench::storage
