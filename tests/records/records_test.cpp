// Each kind of record is written, turned into text, and read back.

#include <gtest/gtest.h>

#include <cmath>

#include "harness/evidence/envelope.h"
#include "harness/records/case_record.h"
#include "harness/records/comparison_record.h"
#include "harness/records/gates_record.h"
#include "harness/records/plan_record.h"

namespace ikbench::records {
namespace {

Json stored(evidence::Draft draft) {
  return parse_json(
      indented_json(evidence::make_record(draft, evidence::Maker({"1.0"}), evidence::Redactor())));
}

Plan small_plan() {
  const Check check{{{Term::Kind::Metric, 0, {0, "time", Statistic::P95}}},
                    Relation::AtMost,
                    {{Term::Kind::Number, 2}}};
  return {.suites = {"suite"},
          .benchmarks = {{"copy", "memory"}},
          .cases = {{.id = "copy/url:a%3Ab",
                     .axes = {{"url", "a:b"}},
                     .sampling = {.budget = Seconds(3)}}},
          .gates = {{.name = "quick", .check = check, .if_applicable = true, .groups = {{{0}}}}}};
}

TEST(PlanRecord, ReadsBack) {
  const Json data = store_plan(small_plan());
  const Plan plan = restore_plan(parse_json(canonical_json(data)));
  EXPECT_EQ(plan.cases.at(0).axes, (std::vector<Coordinate>{{"url", "a:b"}}));
  EXPECT_EQ(plan.cases.at(0).sampling.budget, Seconds(3));
  const PlannedGate& gate = plan.gates.at(0);
  EXPECT_EQ(gate.check.name_of(gate.check.operands().at(0)), "time.p95");
  EXPECT_TRUE(gate.if_applicable);
  EXPECT_EQ(store_plan(plan), data);
}

TEST(PlanRecord, NeverHoldsWhatTheWorkloadReallyGot) {
  Plan plan = small_plan();
  plan.benchmarks[0].settings =
      plan.cases[0].settings = {Json{{"key", "real"}}, Json{{"key", "shown"}}};
  const std::string text = compact_json(store_plan(plan));
  EXPECT_EQ(text.find("real"), text.npos);
  EXPECT_NE(text.find("shown"), text.npos);
}

TEST(PlanRecord, ThatRefersToWhatItLacksIsRefused) {
  const std::pair<const char*, const char*> edits[] = {
      {"/cases/0/benchmark", "1"},        {"/gates/0/groups", "[[[1]]]"},
      {"/gates/0/groups", "[[[null]]]"},  {"/gates/0/groups", "[[]]"},
      {"/gates/0/check", "null"},         {"/gates/0/check/left/0/source", "1"},
      {"/gates/0/check/right", "[1, 2]"}, {"/gates/0/check/right", R"([1, "+", 2])"}};
  for (const auto& [place, value] : edits) {
    Json data = store_plan(small_plan());
    data[Json::json_pointer(place)] = parse_json(value);
    EXPECT_THROW(restore_plan(data), std::runtime_error) << place << " " << value;
  }
}

CaseReport round_trip(const Measurement& measurement) {
  const Plan plan = small_plan();
  const std::vector<MetricSpec> metrics{
      {"time", unit::kSeconds, Better::Lower, MetricKind::Sampled},
      {"link", unit::kCount},
      {"rate", unit::kRate, Better::Higher, MetricKind::Sampled}};
  return read_case(
      stored(draft_case({plan, 0, {.name = "memory"}, metrics}, measurement, Json::array())), plan);
}

TEST(CaseRecord, HoldsTheStatisticsAndWhatTheWorkloadSaid) {
  const Doubt doubt{"time", Verdict::Fail, "it was hot"};
  const CaseReport report = round_trip(
      {.result = {.metrics = {{"time", Samples{9, 1, 2}}, {"link", Missing{"no link", false}}},
                  .doubts = {doubt},
                  .findings = {"a fan is off"},
                  .checks = {{"cool", Verdict::Fail, "90 degrees"}}}});
  const MetricReport& time = *report.metric("time");
  EXPECT_EQ(time.figure()->value, 2);
  EXPECT_EQ(time.figure(Statistic::Mean)->value, 4);
  EXPECT_EQ(time.figure(Statistic::Max)->value, 9);
  EXPECT_EQ(time.figure(Statistic::P95), nullptr);
  EXPECT_EQ(report.metric("link")->missing, "no link");
  EXPECT_FALSE(report.metric("link")->applies);
  EXPECT_EQ(report.doubts, std::vector{doubt});
  EXPECT_EQ(report.findings, std::vector<std::string>{"a fan is off"});
  EXPECT_EQ(report.checks.at(0).verdict, Verdict::Fail);
}

TEST(CaseRecord, OfASkippedCaseHasReasonsAndNoZeros) {
  const CaseReport report =
      round_trip({.status = Status::Skipped, .reason = "no peer", .applies = false});
  EXPECT_EQ(std::tuple(report.status, report.reason, report.applies),
            std::tuple(Status::Skipped, "no peer", false));
  EXPECT_EQ(report.metric("time")->figure(), nullptr);
  EXPECT_EQ(report.metric("time")->missing, "the case was skipped");
}

TEST(CaseRecord, DoubtsTheWorstOfBatchMeans) {
  const CaseReport report = round_trip(
      {.result = {.metrics = {{"time", Samples{1, 2}}}}, .sampling = Json{{"iterations", 2}}});
  ASSERT_EQ(report.doubts.size(), 2U);
  EXPECT_EQ(report.doubts[0].metric, "time.max");
  EXPECT_EQ(report.doubts[1].metric, "rate.min");
}

TEST(ComparisonRecord, GivesTheChangeAndNeedsSidesThatMatch) {
  Comparison paired{
      .series = {
          {"time", Statistic::Median, unit::kSeconds, Better::Lower, {1, 2, 4}, {1.5, 3, 6}}}};
  EXPECT_NEAR(read_comparison(stored(draft_comparison(paired))).series.at(0).change->value, 0.5,
              1e-12);
  Json record = stored(draft_comparison(paired));
  record["data"]["series"][0]["candidate"].erase(0);
  EXPECT_THROW(read_comparison(record), std::runtime_error);
}

TEST(GatesRecord, KeepsAnInfiniteChangeAndAnOpenEnd) {
  const JudgedRun run{.gates = {{.name = "same",
                                 .verdict = Verdict::Fail,
                                 .change = Figure{HUGE_VAL, 4, true, -HUGE_VAL},
                                 .node = "n1"}}};
  const GateReport gate = read_gates(stored(draft_gates(run).at(0))).at(0);
  EXPECT_EQ(std::tuple(gate.verdict, gate.node), std::tuple(Verdict::Fail, "n1"));
  EXPECT_EQ(gate.change->value, HUGE_VAL);
  EXPECT_EQ(gate.change->low, -HUGE_VAL);
  EXPECT_FALSE(gate.change->high);
}

}  // namespace
}  // namespace ikbench::records
