#include "harness/analysis/verdicts.h"

#include <gtest/gtest.h>

#include "harness/analysis/outcome.h"

namespace ikbench::analysis {
namespace {

/// One gate, `time <= 2`, on each case or on the best of them.
class Judging : public testing::Test {
 protected:
  CaseReport& add_case(double time) {
    gate.groups.push_back({{run.cases.size()}});
    plan.cases.push_back({.id = std::to_string(run.cases.size())});
    return run.cases.emplace_back(
        CaseReport{.index = run.cases.size(),
                   .metrics = {{.name = "time", .figures = {{Statistic::Median, {time}}}}}});
  }

  std::vector<Verdict> verdicts() {
    plan.gates = {gate};
    run.gates = judge_gates(plan, run);
    conclude(run, std::nullopt, false);
    std::vector<Verdict> found;
    std::ranges::transform(run.gates, std::back_inserter(found), &GateReport::verdict);
    return found;
  }

  PlannedGate gate{.check = {{{Term::Kind::Metric, 0, {0, "time"}}},
                             Relation::AtMost,
                             {{Term::Kind::Number, 2}}}};
  Plan plan;
  JudgedRun run;
};

TEST_F(Judging, EachCaseHasItsOwnVerdict) {
  add_case(2);
  add_case(2.01);
  EXPECT_EQ(verdicts(), (std::vector{Verdict::Pass, Verdict::Fail}));
  EXPECT_EQ(run.exit_code, 1);
}

TEST_F(Judging, ACaseInErrorPassesNeitherAGateNorItsOwnCheck) {
  CaseReport& report = add_case(1);
  report.status = Status::Error;
  report.checks = {{"good", Verdict::Pass}, {"bad", Verdict::Fail}};
  EXPECT_EQ(verdicts(), (std::vector{Verdict::NotRun, Verdict::NotRun, Verdict::Fail}));
}

TEST_F(Judging, ADoubtVoidsOnlyItsOwnVerdictOfItsOwnMetric) {
  add_case(1).doubts = {{"time", Verdict::Pass}};
  add_case(3).doubts = {{"time", Verdict::Pass}};
  add_case(1).doubts = {{"other", Verdict::Pass}};
  EXPECT_EQ(verdicts(), (std::vector{Verdict::Unproven, Verdict::Fail, Verdict::Pass}));
}

TEST_F(Judging, WhatDoesNotApplyIsWaivedOnlyIfTheGateSaysSo) {
  add_case(1);
  add_case(1).metrics = {{.name = "time", .missing = "no link", .applies = false}};
  EXPECT_EQ(verdicts(), (std::vector{Verdict::Pass, Verdict::NotRun}));
  EXPECT_EQ(run.exit_code, 3);
  gate.if_applicable = true;
  verdicts();
  EXPECT_EQ(run.exit_code, 0);
}

TEST_F(Judging, AnyFailsOnlyIfEveryCaseRanAndFailed) {
  add_case(3);
  add_case(4);
  gate.groups = {{{0}, {1}}};
  EXPECT_EQ(verdicts(), std::vector{Verdict::Fail});
  run.cases[1].status = Status::Skipped;
  EXPECT_EQ(verdicts(), std::vector{Verdict::NotRun});
}

TEST(Outcome, ForgivingUnprovenForgivesNothingElse) {
  const auto code = [](JudgedRun run) {
    conclude(run, std::nullopt, true);
    return run.exit_code;
  };
  const GateReport unproven{.verdict = Verdict::Unproven};
  EXPECT_EQ(code({.cases = {{}}, .gates = {unproven}}), 0);
  EXPECT_EQ(code({.cases = {{}}, .gates = {unproven, {.verdict = Verdict::NotRun}}}), 3);
  EXPECT_EQ(code({.cases = {{}}, .gates = {unproven}, .faults = {"the disk is full"}}), 4);
  EXPECT_EQ(code({.cases = {{.status = Status::Skipped}}}), 3);
}

}  // namespace
}  // namespace ikbench::analysis
