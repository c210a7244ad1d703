// Each reader's limits hold, and the failure is not what gives way.

#include <gtest/gtest.h>

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "reporters/formats/annotations.h"
#include "reporters/formats/markdown.h"
#include "reporters/reporters.h"
#include "tests/reporters/sample_runs.h"

namespace ikbench::reporters {
namespace {

TEST(Limits, JunitStaysUnderGitlabsAndKeepsTheFailure) {
  JudgedRun run = mixed_run();
  GateReport pass = run.gates.front();
  pass.reason = std::string(100'000, 'x');
  run.gates.insert(run.gates.begin(), 310, pass);
  const std::string report = junit_report(run, {});
  EXPECT_LT(report.size(), 30'000'000);
  EXPECT_NE(report.find("FAIL: 12.4 GB/s"), std::string::npos);
  EXPECT_NE(report.find("tests did not fit"), std::string::npos);
  EXPECT_TRUE(report.ends_with("</testsuites>\n"));
}

TEST(Limits, MarkdownIsCutAtALineAndSaysSo) {
  const std::string whole = markdown_report(compared_run(), {});
  EXPECT_EQ(fit_markdown(whole, whole.size()), whole);
  for (std::size_t room = 0; room < whole.size(); ++room) {
    const std::string cut = fit_markdown(whole, room);
    ASSERT_LE(cut.size(), room);
    if (cut.empty() && room < 50) continue;
    ASSERT_TRUE(cut.starts_with("## FAIL")) << room;
    ASSERT_TRUE(cut.ends_with("\n\nThe rest did not fit.\n")) << room;
  }
}

TEST(Limits, LongNamesStayApartWithinBenchersLimit) {
  JudgedRun run = mixed_run();
  std::string start;
  for (int i = 0; i < 600; ++i) start += "é";
  run.cases[0].id = start + "0";
  run.cases[1].id = start + "1";
  run.cases[0].metrics[0].name = std::string(70, 'm');
  const Json report = parse_json(bencher_report(run, {}));
  ASSERT_EQ(as_map(report).size(), 2);
  for (const auto& [name, measures] : as_map(report)) {
    EXPECT_LE(name.size(), 1024);
    for (const auto& measure : as_map(measures)) EXPECT_LE(measure.first.size(), 64);
  }
}

TEST(Limits, GithubGetsTenErrorsWithFailuresFirst) {
  JudgedRun run = mixed_run();
  for (std::size_t line = 100; line < 130; ++line) {
    run.gates.insert(run.gates.begin(), run.gates.back())->position.line = line;
  }
  const auto lines =
      split(trim(github_annotations(run, [](const std::string& file) { return file; })), '\n');
  ASSERT_EQ(lines.size(), 10);
  EXPECT_TRUE(lines[0].starts_with("::error title=FAIL%3A pcie::")) << lines[0];
  EXPECT_TRUE(lines[1].starts_with("::error file=pcie.yaml,line=20,title=FAIL%3A ")) << lines[1];
}

}  // namespace
}  // namespace ikbench::reporters
