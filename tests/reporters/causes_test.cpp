#include "reporters/causes.h"

#include <gmock/gmock.h>

#include "reporters/formats/annotations.h"
#include "reporters/reporters.h"
#include "tests/reporters/sample_runs.h"

namespace ikbench::reporters {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

/// Adds cases that end for one reason, each with a verdict of the benchmark's gate.
void stop(JudgedRun& run, const std::string& benchmark, int count, Status status,
          const std::string& reason, bool optional = false) {
  for (int i = 0; i < count; ++i) {
    const std::string id = benchmark + "/n:" + std::to_string(run.cases.size());
    run.cases.push_back({.id = id, .benchmark = benchmark, .status = status, .reason = reason});
    run.gates.push_back({.name = benchmark + " is fast",
                         .case_id = id,
                         .reason = "the case " + std::string(describe_end(status)) + ": " + reason,
                         .optional = optional,
                         .position = {"s.yaml", 7, 3}});
  }
}

JudgedRun run_that(Outcome outcome, int exit_code) {
  return {
      .suites = {"s"}, .cases = {copy_case("0", 1e10)}, .outcome = outcome, .exit_code = exit_code};
}

TEST(Causes, ErrorsComeFirstAndOnlyThreeAreTakenOut) {
  JudgedRun run = run_that(Outcome::Error, 4);
  stop(run, "a", 2, Status::Skipped, "small");
  stop(run, "b", 9, Status::Skipped, "large");
  stop(run, "c", 1, Status::Error, "broken");
  stop(run, "d", 3, Status::Skipped, "middling");
  const ExplainedRun explained(run);
  EXPECT_THAT(explained.causes(),
              ElementsAre(Field(&Cause::text, "broken"), Field(&Cause::text, "large"),
                          Field(&Cause::text, "middling")));
  EXPECT_EQ(explained.causes().at(1).stopped, "9 gates and 9 cases (b)");
  EXPECT_THAT(explained.stopped_benchmarks(), ElementsAre("b", "c", "d"));
  EXPECT_THAT(console_report(run, {}), HasSubstr("skipped: small"));
}

TEST(Causes, WhatStopsOnlyOptionalGatesStaysQuietAndComesLast) {
  JudgedRun run = run_that(Outcome::Unproven, 3);
  stop(run, "peers", 4, Status::Skipped, "there is no peer", true);
  run.gates.push_back({.name = "doubtful", .verdict = Verdict::Unproven});
  EXPECT_THAT(ExplainedRun(run).causes(), IsEmpty());
  for (const std::string& text : {console_report(run, {}), markdown_report(run, {})})
    EXPECT_LT(text.find("doubtful"), text.find("peers is fast")) << text;
}

TEST(Causes, AFailedGateKeepsTheHeadlineAndItsAnnotation) {
  JudgedRun run = mixed_run();
  stop(run, "a", 20, Status::Error, "broken");
  const std::string console = console_report(run, {});
  EXPECT_THAT(console, StartsWith("FAIL      pcie: 1 gate failed, 21 not run"));
  EXPECT_THAT(console, HasSubstr("\nCause     broken\nStopped   20 gates and 20 cases (a)\n"));
  const std::string annotations = github_annotations(run, [](const auto& file) { return file; });
  EXPECT_THAT(annotations, StartsWith("::error file=s.yaml,line=7,title=FAIL%3A pcie::broken%0A"));
  EXPECT_THAT(annotations, HasSubstr("title=FAIL%3A link is healthy"));
}

TEST(Causes, ABenchmarkThatIsStoppedInPartKeepsItsTableAndNamesTheCases) {
  JudgedRun run = run_that(Outcome::Error, 4);
  stop(run, "pinned", 2, Status::Error, "broken");
  const std::string console = console_report(run, {});
  EXPECT_THAT(console, HasSubstr("2 cases (pinned/n:1, pinned/n:2)"));
  EXPECT_THAT(console, HasSubstr("10.0 GB/s"));
}

TEST(Causes, ServersAreToldApartByTheirAddressesAndNotByTheWait) {
  JudgedRun run = run_that(Outcome::Error, 4);
  const std::string lead = "cannot reach the server: Failed to connect to ";
  stop(run, "a", 1, Status::Error, lead + "x port 1 after 0 ms: refused");
  stop(run, "b", 1, Status::Error, lead + "x port 1 after 2 ms: refused");
  stop(run, "c", 1, Status::Error, lead + "x port 2 after 0 ms: refused");
  EXPECT_THAT(ExplainedRun(run).causes(),
              ElementsAre(Field(&Cause::stopped, "2 gates and 2 cases (a, b)"),
                          Field(&Cause::stopped, "1 gate and 1 case (c)")));
}

}  // namespace
}  // namespace ikbench::reporters
