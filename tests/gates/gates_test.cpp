#include <gtest/gtest.h>

#include <map>
#include <random>

#include "harness/gates/judge.h"
#include "harness/gates/outlier.h"
#include "harness/gates/parser.h"
#include "harness/records/plan_record.h"

namespace ikbench::gates {
namespace {

using Figures = std::map<std::string, Figure>;

Check parse(std::string_view text) {
  const std::vector<MetricSpec> metrics{
      {"time", unit::kSeconds, Better::Lower, MetricKind::Sampled},
      {"bandwidth", unit::kBandwidth, Better::Higher, MetricKind::Sampled},
      {"rate", unit::kRate, Better::Higher, MetricKind::Sampled},
      {"bytes", unit::kBytes},
      {"x", unit::kCount},
      {"y", unit::kCount}};
  const std::vector<Measured> benchmarks{{"own", metrics}, {"vram", metrics}};
  return parse_check(text, benchmarks.front(), benchmarks);
}

/// Through the stored form, as a run does.
Judgement judge_text(std::string_view text, const Figures& figures) {
  const Check check = records::restore_check(records::store_check(parse(text)));
  return judge(check, [&](const Operand& each) { return figures.at(check.name_of(each)); }, true);
}

Figure between(std::optional<double> low, double value, std::optional<double> high) {
  return {value, 5, true, low, high};
}

TEST(Checks, FollowTheUsualPrecedence) {
  for (const char* text : {"x + 2 * 3 == 14", "(x + 2) * 3 == 30", "x - 2 - 3 == 3",
                           "x / 2 / 2 == 2", "-x * -1 == 8", "x == 8% * 100", "1e1>x"}) {
    EXPECT_EQ(judge_text(text, {{"x", {8}}}).verdict, Verdict::Pass) << text;
  }
}

TEST(Checks, CarryDimensionsThroughArithmetic) {
  const Figures figures{{"rate", {60}}, {"vram.bandwidth", {2e12}}, {"bytes", {16e9}}};
  const Judgement judgement = judge_text("rate >= 50% * vram.bandwidth / bytes", figures);
  EXPECT_EQ(judgement.verdict, Verdict::Fail);
  EXPECT_EQ(judgement.reason, "60.0/s is not >= 62.5/s, margin -4.0%");
}

TEST(Checks, AreRefusedWithThePartToBlame) {
  const std::pair<std::string, const char*> rows[] = {{"time <= 200", "200"},
                                                      {"time <= 2GB", "2GB"},
                                                      {"bandwidth + time > 1s", "time"},
                                                      {"bandwith > 1GB/s", "bandwith"},
                                                      {"vrem.time < 1s", "vrem"},
                                                      {"time.p90 < 1s", "time.p90"},
                                                      {"time.p95 < 1s", "time.p95"},
                                                      {"bytes.max > 1", "bytes.max"},
                                                      {"bandwidth > 5Gb/s", "5Gb/s"},
                                                      {"1 < x < 2", "< 2"},
                                                      {"x = 1", "= 1"},
                                                      {"(x < 1", "(x < 1"},
                                                      {"x", ""},
                                                      {"x <", ""},
                                                      {"1 < 2", ""},
                                                      {std::string(1000, '(') + "x", ""}};
  for (const auto& [text, focus] : rows) {
    try {
      parse(text);
      ADD_FAILURE() << text;
    } catch (const CheckMistake& mistake) {
      EXPECT_EQ(mistake.focus(), focus) << text;
      EXPECT_NE(mistake.fix(), "") << text;
    }
  }
}

TEST(Verdicts, AnOpenIntervalCanFailButNotPass) {
  EXPECT_EQ(judge_text("x > 1", {{"x", between(2, 3, {})}}).verdict, Verdict::Unproven);
  EXPECT_EQ(judge_text("x < 1", {{"x", between(2, 3, {})}}).verdict, Verdict::Fail);
}

TEST(Verdicts, DivisionByZeroNeverPasses) {
  EXPECT_EQ(judge_text("1 / x > 0", {{"x", {0}}}).verdict, Verdict::NotRun);
  EXPECT_EQ(judge_text("1 / x > 0", {{"x", between(-1, 1, 2)}}).verdict, Verdict::Unproven);
}

TEST(Verdicts, AReasonShowsEnoughDigitsToTellTheSidesApart) {
  EXPECT_EQ(judge_text("time <= 200ms", {{"time", {0.20004}}}).reason,
            "200.04 ms is not <= 200.00 ms, margin -0.0%");
}

TEST(Verdicts, HoldForEveryPointOfTheIntervals) {
  std::mt19937_64 random(7);
  const auto uniform = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  std::map<Verdict, int> seen;
  for (int trial = 0; trial < 3000; ++trial) {
    const double x = uniform(-4, 4);
    const double y = uniform(-4, 4);
    const Verdict verdict = judge_text("x * y - 1 <= -x / y", {{"x", between(x - 0.5, x, x + 0.5)},
                                                               {"y", between(y - 0.5, y, y + 0.5)}})
                                .verdict;
    ++seen[verdict];
    for (int point = 0; point < 30 && verdict != Verdict::Unproven; ++point) {
      const double a = x + uniform(-0.5, 0.5);
      const double b = y + uniform(-0.5, 0.5);
      ASSERT_EQ(a * b - 1 <= -a / b, verdict == Verdict::Pass) << x << ' ' << y;
    }
  }
  for (const Verdict verdict : {Verdict::Pass, Verdict::Fail, Verdict::Unproven})
    EXPECT_GT(seen[verdict], 300);
}

TEST(Checks, ADivisorThatMayBeZeroDecidesNothing) {
  EXPECT_EQ(judge_text("x / y < 100", {{"x", {1}}, {"y", between(-1, 2, 3)}}).verdict,
            Verdict::Unproven);
}

TEST(Outliers, NoneOfTheRestPassesIfAQuarterDoFarBetter) {
  const Outlier outlier{.metric = "x", .better = Better::Higher, .tolerance = 0.1};
  EXPECT_EQ(judge(outlier, {10, 10, 10, 20}, unit::kCount).front().verdict, Verdict::Unproven);
  EXPECT_EQ(judge(outlier, {10, 10, 10, 10, 20}, unit::kCount).front().verdict, Verdict::Pass);
}

}  // namespace
}  // namespace ikbench::gates
