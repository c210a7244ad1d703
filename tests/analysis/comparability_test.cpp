#include <gtest/gtest.h>

#include "harness/analysis/comparability.h"
#include "harness/base/json.h"

namespace ikbench::analysis {
namespace {

std::uint64_t with_axis(const std::string& name, const std::string& value) {
  Plan plan;
  plan.benchmarks.emplace_back();
  return fingerprint(plan, {.axes = {{name, value}}}, {});
}

TEST(Fingerprint, MatchesAnOlderRecordThatHeldACredential) {
  EXPECT_EQ(with_axis("api_key", "made-up-Zq7Zq7"), with_axis("api_key", "[redacted]"));
  EXPECT_EQ(with_axis("from", "http://127.0.0.1/a?sig=madeupZq7Zq7"),
            with_axis("from", "http://127.0.0.1/a?sig=[redacted]"));
  EXPECT_NE(with_axis("cache_key", "sequential"), with_axis("cache_key", "scattered"));
}

TEST(Fingerprint, OfAnOlderRecordTakesANewParametersDefault) {
  const KnownParameters known{
      {"copy", {{"depth", {.default_value = 4}}, {"port", {.role = Role::Incidental}}}}};
  const Plan plan{.benchmarks = {{"a", "copy"}}};
  const auto of = [&](const char* shown) {
    return fingerprint(plan, {.settings = {.shown = parse_json(shown)}}, known);
  };
  EXPECT_EQ(of("{}"), of(R"({"depth": 4, "port": 80})"));
  EXPECT_NE(of("{}"), of(R"({"depth": 5})"));
}

TEST(SameMachine, BaselinesAndFleetsGoByTheSameFacts) {
  const Json machine{
      {"cpu", "Xeon"}, {"architecture", "x86_64"}, {"cpu_count", 2}, {"kernel", "6.1"}};
  for (const char* key : {"cpu", "architecture", "cpu_count", "simulated", "kernel", "governor"}) {
    const Json other = overlay(machine, {{key, "other"}});
    const bool is_same = key == std::string("kernel") || key == std::string("governor");
    EXPECT_EQ(machine_differences(machine, other).empty(), is_same) << key;
    EXPECT_EQ(machine_key(machine) == machine_key(other), is_same) << key;
  }
}

}  // namespace
}  // namespace ikbench::analysis
