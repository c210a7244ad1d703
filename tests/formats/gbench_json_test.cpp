#include "harness/formats/gbench_json.h"

#include <gtest/gtest.h>

#include <cmath>

namespace ikbench::formats {
namespace {

std::string row(const std::string& name, const std::string& time, const std::string& more = "",
                const std::string& unit = "s") {
  return R"({"name": ")" + name + R"(", "threads": 1, "iterations": 9, "real_time": )" + time +
         R"(, "cpu_time": 2, "time_unit": ")" + unit + '"' + (more.empty() ? "" : ", ") + more +
         "}";
}

std::string aggregate(const std::string& name, const std::string& kind, const std::string& time) {
  return row(name + "_" + kind, time,
             R"("run_type": "aggregate", "run_name": ")" + name + R"(", "aggregate_name": ")" +
                 kind + '"');
}

std::string file_of(const std::vector<std::string>& rows) {
  std::string text;
  for (const std::string& each : rows) text += (text.empty() ? "" : ",") + each;
  return R"({"benchmarks": [)" + text + "]}";
}

std::vector<GbenchBenchmark> read(const std::vector<std::string>& rows) {
  return parse_gbench_json(file_of(rows)).benchmarks;
}

std::vector<double> times_of(const GbenchBenchmark& benchmark) {
  std::vector<double> times;
  times.reserve(benchmark.repetitions.size());
  for (const GbenchRepetition& each : benchmark.repetitions) times.push_back(each.real_time);
  return times;
}

TEST(GbenchJson, ReadsTheContext) {
  const GbenchContext context = parse_gbench_json(R"({"benchmarks": [], "context": {
      "num_cpus": 8, "cpu_scaling_enabled": false, "library_build_type": "debug",
      "caches": [{"type": "Data", "level": 1, "size": 32768, "num_sharing": 2}, 7]}})")
                                    .context;
  EXPECT_EQ(context.cpu_count, 8);
  EXPECT_EQ(context.caches, (std::vector<GbenchCache>{{"Data", 1, 32768}}));
}

TEST(GbenchJson, TurnsEveryUnitIntoSeconds) {
  const auto found = read({row("a", "5", "", "ns"), row("a", "5", "", "us"),
                           row("a", "5", "", "ms"), row("a", "5.0e+00", "", "s")});
  EXPECT_EQ(times_of(found.at(0)), (std::vector{5e-9, 5e-6, 5e-3, 5.0}));
  EXPECT_EQ(found[0].repetitions[1].cpu_time, 2e-6);
}

TEST(GbenchJson, GathersInterleavedRepetitionsAndLeavesAggregatesOut) {
  const auto found = read(
      {row("b", "1"), row("a", "2"), row("b", "3"), aggregate("b", "mean", "2"),
       aggregate("b", "cv", "NaN"),
       R"({"name": "c_BigO", "run_type": "aggregate", "aggregate_name": "BigO", "big_o": "N"})",
       R"({"name": "c_RMS", "run_type": "aggregate", "aggregate_name": "RMS", "rms": 0.1})"});
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found[0].name, "b");
  EXPECT_EQ(times_of(found[0]), (std::vector{1.0, 3.0}));
  EXPECT_EQ(found[0].aggregate, "");
}

TEST(GbenchJson, AggregatesAloneGiveTheMedianOrElseTheMean) {
  const auto found = read({aggregate("a", "mean", "1"), aggregate("a", "median", "2"),
                           aggregate("a", "stddev", "3"), aggregate("b", "mean", "4")});
  EXPECT_EQ(times_of(found.at(0)), std::vector{2.0});
  EXPECT_EQ(found[0].aggregate, "median");
  EXPECT_EQ(times_of(found.at(1)), std::vector{4.0});
  EXPECT_EQ(found[1].aggregate, "mean");
}

TEST(GbenchJson, NumbersNamesakesInTheOrderOfRegistration) {
  const GbenchFile file = parse_gbench_json(
      file_of({row("a", "1", R"("family_index": 4)"), row("a", "2", R"("family_index": 3)")}));
  EXPECT_EQ(file.find("a#2"), &file.benchmarks.at(0));
  EXPECT_EQ(file.find("a"), &file.benchmarks.at(1));
  EXPECT_EQ(file.find("a#3"), nullptr);
}

TEST(GbenchJson, KeepsCountersThatStrictJsonCouldNotHold) {
  const auto found = read(
      {row("NaN \\\" \x01\xff", "1", R"("threads": 4, "x": NaN, "y": -Infinity, "label": "l")")});
  EXPECT_EQ(found.at(0).name, "NaN \" \x01\uFFFD");
  const auto& counters = found[0].repetitions.at(0).counters;
  EXPECT_EQ(counters.size(), 3U);
  EXPECT_EQ(counters.at("threads"), 4);
  EXPECT_TRUE(std::isnan(counters.at("x")));
  EXPECT_TRUE(std::isnan(counters.at("y")));
}

TEST(GbenchJson, AFailedOrSkippedBenchmarkHasNoTimes) {
  const auto found =
      read({row("a", "1"), row("a", "0", R"("error_occurred": true, "error_message": "broke")"),
            row("b", "0", R"("skipped": true, "skip_message": "no GPU")"), row("c", "Infinity"),
            row("d", "-1")});
  ASSERT_EQ(found.size(), 4U);
  EXPECT_EQ(found[0].error, "broke");
  EXPECT_EQ(found[1].skipped, "no GPU");
  EXPECT_EQ(found[1].error, std::nullopt);
  EXPECT_EQ(found[2].error, "its real_time is negative or not a finite number");
  EXPECT_EQ(found[3].error, found[2].error);
  for (const GbenchBenchmark& each : found) EXPECT_TRUE(each.repetitions.empty()) << each.name;
}

TEST(GbenchJson, RefusesAnythingElseAndNamesTheCause) {
  std::string deep;
  for (int level = 0; level < 1000; ++level) deep += R"({"a":)";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"\n", "it is empty"},
      {"[]", "no list called 'benchmarks'"},
      {R"({"benchmarks": [{"name": "a\)", "invalid JSON"},
      {file_of({"3"}), "has no 'name'"},
      {file_of({R"({"name": "a", "time_unit": "s"})"}), "'a' has no 'real_time'"},
      {file_of({row("a", "1", "", "h")}), "is not ns, us, ms or s"},
      {R"({"context": {"json_schema_version": 2}, "benchmarks": []})", "is not 1"},
      {deep, "128 levels"},
      {std::string(kLargestGbenchJson + 1, ' '), "the limit"}};
  for (const auto& [text, cause] : cases) {
    try {
      parse_gbench_json(text);
      ADD_FAILURE() << "accepted, in place of: " << cause;
    } catch (const std::runtime_error& error) {
      EXPECT_NE(std::string(error.what()).find(cause), std::string::npos) << error.what();
    }
  }
}

}  // namespace
}  // namespace ikbench::formats
