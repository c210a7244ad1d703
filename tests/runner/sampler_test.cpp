#include "harness/runner/sampler.h"

#include <gtest/gtest.h>

namespace ikbench::runner {
namespace {

/// A loop on a fake clock.
class Sampler : public testing::Test {
 protected:
  Sampled run() {
    const auto sample = [&](std::int64_t iterations) {
      const Seconds time(time_of(calls++));
      const Seconds wall = (time + untimed) * static_cast<double>(iterations);
      now += wall;
      return Timing{time, wall};
    };
    return take_samples({sample, [&] { measured_from = now; }, [&] { return timeout - now; }},
                        sampling, {.sample_time = Seconds(1e-3)});
  }

  void be_noisy(double scale) {
    time_of = [scale](int call) { return scale * (1 + call % 2); };
  }

  std::function<double(int)> time_of = [](int) { return 1e-6; };
  Seconds untimed{0};
  Seconds timeout{600};
  Sampling sampling;
  int calls = 0;
  Seconds now{0};
  Seconds measured_from{0};
};

TEST_F(Sampler, FillsTheSampleTimeAndStopsWhenTheMedianIsKnown) {
  const Sampled sampled = run();
  EXPECT_EQ(sampled.iterations, 1000);
  EXPECT_EQ(sampled.stopped_by, "interval");
  EXPECT_LT(now, Seconds(0.2));
}

TEST_F(Sampler, IsNotMisledByASlowFirstCall) {
  time_of = [](int call) { return call == 0 ? 0.1 : 1e-6; };
  sampling.warmup_count = 0;
  const Sampled sampled = run();
  EXPECT_EQ(sampled.iterations, 1000);
  EXPECT_EQ(sampled.metrics.at("time").front(), 1e-6);
}

TEST_F(Sampler, BoundsABatchWhoseWorkIsMostlyUntimed) {
  untimed = Seconds(0.05);
  EXPECT_EQ(run().iterations, 5);
}

TEST_F(Sampler, WarmsUpForTheTimeAskedFor) {
  sampling.warmup_time = Seconds(3);
  run();
  EXPECT_NEAR(measured_from.count(), 3, 0.01);
}

TEST_F(Sampler, KeepsToTheSuitesBudgetButStretchesItsOwn) {
  be_noisy(1);
  sampling.samples_needed = 72;
  EXPECT_EQ(run().metrics.at("time").size(), 72);
  sampling.budget = Seconds(6);
  const Sampled sampled = run();
  EXPECT_EQ(sampled.metrics.at("time").size(), 4);
  EXPECT_EQ(sampled.stopped_by, "budget");
}

TEST_F(Sampler, TakesAGivenCountWhateverTheBudget) {
  be_noisy(1);
  sampling = {.samples = 9, .budget = Seconds(1)};
  EXPECT_EQ(run().metrics.at("time").size(), 9);
}

TEST_F(Sampler, StopsInTimeToFinishTheCase) {
  be_noisy(1);
  sampling.budget = Seconds(1000);
  timeout = Seconds(60);
  EXPECT_EQ(run().stopped_by, "timeout");
  EXPECT_LT(now, Seconds(55));
}

TEST_F(Sampler, BoundsTheSizeOfARecord) {
  be_noisy(1e-3);
  sampling.budget = Seconds(100);
  const Sampled sampled = run();
  EXPECT_EQ(sampled.stopped_by, "limit");
  EXPECT_EQ(sampled.metrics.at("time").size(), 2048);
}

TEST_F(Sampler, GoesOnUntilTheGatesHaveEnoughThoughTheMedianIsKnown) {
  sampling.samples_needed = 368;
  EXPECT_GE(run().metrics.at("time").size(), 368U);
}

}  // namespace
}  // namespace ikbench::runner
