#include "harness/workloads/support/own_metrics.h"

#include <gtest/gtest.h>

#include "harness/base/json.h"
#include "harness/base/text.h"

namespace ikbench::process {
namespace {

OwnMetrics declare(const std::string& json) {
  return read_own_metrics(parse_json(json), {{.name = "time"}});
}

OwnMetric metric(const std::string& unit, const std::string& path = R"("x")") {
  const OwnMetrics own =
      declare(R"({"x": {"better": "lower", "unit": ")" + unit + R"(", "path": )" + path + "}}");
  EXPECT_TRUE(own.problems.empty()) << own.problems.front().message;
  return own.metrics.at(0);
}

/// "where: message; fix" of the only problem.
std::string problem_in(const std::string& json) {
  const std::vector<Problem> problems = declare(json).problems;
  if (problems.size() != 1) return count_of(problems.size(), "problem");
  return join(problems[0].path, ".") + ": " + problems[0].message + "; " + problems[0].fix;
}

std::string failure_of(const OwnMetric& metric, const std::string& json) {
  try {
    return std::to_string(metric.read(parse_json(json)));
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

TEST(OwnMetrics, AreConvertedToBaseUnits) {
  const std::tuple<const char*, const char*, double> table[] = {
      {"ms", "s", 0.2},         {"min", "s", 12000}, {"KiB", "B", 204800},
      {"GB/s", "B/s", 2e11},    {"/s", "1/s", 200},  {"1/s", "1/s", 200},
      {"tokens/s", "1/s", 200}, {"%", "ratio", 2},   {"count", "count", 200}};
  for (const auto& [written, base, value] : table) {
    EXPECT_EQ(metric(written).spec.unit, base);
    EXPECT_EQ(metric(written).read(parse_json(R"({"x": 200})")), value) << written;
  }
}

TEST(OwnMetrics, FollowPaths) {
  const Json json = parse_json(R"([{"a": [1, 2]}, {"a.b": {"0": 3}}])");
  EXPECT_EQ(metric("count", R"("[0].a[1]")").read(json), 2);
  EXPECT_EQ(metric("count", R"("0.a.0")").read(json), 1);
  EXPECT_EQ(metric("count", R"(["1", "a.b", "0"])").read(json), 3);
}

TEST(OwnMetrics, SayWhatTheJsonHasInstead) {
  const OwnMetric rate = metric("GB/s", R"("runs[1].rate")");
  EXPECT_EQ(failure_of(rate, R"({"runs": [1]})"),
            "the program's JSON has no 'runs.1' for the metric x: it has a list of 1 item there");
  EXPECT_TRUE(failure_of(rate, R"({"runs": [1, {"rates": 1}]})").ends_with("mean 'rates'?"));
  const std::pair<std::string, std::string> table[] = {{"null", "null"},
                                                       {"true", "true"},
                                                       {"\"5\"", "text"},
                                                       {"{}", "an object"},
                                                       {"1e308", "too large"}};
  for (const auto& [value, described] : table) {
    EXPECT_EQ(
        failure_of(rate, R"({"runs": [1, {"rate": )" + value + "}]}"),
        "the metric x needs a number, but 'runs.1.rate' in the program's JSON is " + described);
  }
}

TEST(OwnMetrics, RefuseEachMistakeOnceAndWhereItIs) {
  const std::pair<const char*, const char*> table[] = {
      {R"(["x"])", "metrics: 'metrics' must map"},
      {R"({"x": "ms"})", "metrics.x: the metric 'x' needs 'unit' and 'better'; write x: {unit"},
      {R"({"x": {"unit": "ms"}})", "metrics.x: the metric 'x' needs"},
      {R"({"x": {"unit": "msec", "better": "lower"}})", "metrics.x.unit: 'msec' is not a unit; "},
      {R"({"x": {"unit": "", "better": "lower"}})", "metrics.x.unit: '' is not a unit"},
      {R"({"x": {"unit": "5ms", "better": "lower"}})", "metrics.x.unit: '5ms' is not a unit"},
      {R"({"x": {"unit": "Gb/s", "better": "lower"}})", "metrics.x.unit: 'Gb/s' is not a unit: it"},
      {R"({"x": {"unit": "ms", "better": "up"}})", "metrics.x.better: 'better' is not a direction"},
      {R"({"x": {"unit": "ms", "direction": "lower"}})",
       "metrics.x.direction: a metric has no key 'direction'; did you mean 'better'?"},
      {R"({"x": {"unit": "ms", "better": "lower", "path": "a..b"}})",
       "metrics.x.path: this is not"},
      {R"({"x": {"unit": "ms", "better": "lower", "path": []}})", "metrics.x.path: this is not"},
      {R"({"a-b": {"unit": "ms", "better": "lower"}})", "metrics.a-b: a gate could not name"},
      {R"({"time": {"unit": "ms", "better": "lower"}})", "metrics.time: 'time' is a metric that"}};
  for (const auto& [json, start] : table) {
    EXPECT_TRUE(problem_in(json).starts_with(start)) << problem_in(json);
  }
}

}  // namespace
}  // namespace ikbench::process
