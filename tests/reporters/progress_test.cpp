#include "reporters/console/progress.h"

#include <gtest/gtest.h>

namespace ikbench::reporters {
namespace {

Plan four_cases() {
  return {.benchmarks = {{"a"}}, .cases = {{"a/n:1"}, {"a/n:2"}, {"a/n:3"}, {"a/n:4"}}};
}

TEST(Progress, ATerminalShowsTheTimeLeftAtThePaceSoFar) {
  const Plan plan = four_cases();
  Progress progress(plan, 80);
  EXPECT_EQ(progress.started(0, Seconds(0)), "\r\x1b[K[1/4] 0 s so far  a/n:1");
  EXPECT_EQ(progress.finished({.id = "a/n:1"}), "");
  EXPECT_EQ(progress.started(1, Seconds(30)), "\r\x1b[K[2/4] about 1 min 30 s left  a/n:2");
  EXPECT_EQ(progress.waiting(Seconds(30.1)), "");
  EXPECT_EQ(progress.waiting(Seconds(40)), "\r\x1b[K[2/4] about 1 min 20 s left  a/n:2");
}

TEST(Progress, FitsANarrowTerminal) {
  const Plan plan = four_cases();
  EXPECT_EQ(Progress(plan, 20).started(0, Seconds(0)), "\r\x1b[K[1/4] 0 s so far  …");
}

TEST(Progress, ALogHearsOfALongCaseOnceAMinute) {
  const Plan plan = four_cases();
  Progress progress(plan, std::nullopt);
  EXPECT_EQ(progress.started(0, Seconds(0)), "");
  EXPECT_EQ(progress.waiting(Seconds(59)), "");
  EXPECT_EQ(progress.waiting(Seconds(61)), "[1/4] a/n:1  still running after 1 min 1 s\n");
  EXPECT_EQ(progress.waiting(Seconds(62)), "");
}

}  // namespace
}  // namespace ikbench::reporters
