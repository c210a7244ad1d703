// Run with IKBENCH_APPROVE=1 to rewrite the golden files, and review the difference.

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "harness/core/descriptor.h"
#include "harness/core/text.h"
#include "reporters/reporters.h"

namespace ikbench::reporters {
namespace {

CaseReport copy_case(const std::string& device, double bandwidth) {
  const Figure figure{bandwidth, 11, true, bandwidth - 2e8, bandwidth + 2e8};
  return {.id = "pinned/device:" + device,
          .benchmark = "pinned",
          .workload = "device_copy",
          .axes = {{"device", device}},
          .evidence_id = "ev_" + device,
          .subject = "An invented card",
          .metrics = {{.name = "bandwidth",
                       .unit = unit::kBandwidth,
                       .headline = true,
                       .limit = "link_limit",
                       .figures = {{Statistic::Median, figure}, {Statistic::Max, {2.6e10, 11}}}},
                      {.name = "link_limit",
                       .unit = unit::kBandwidth,
                       .label = "Gen4 x16",
                       .figures = {{Statistic::Median, {3.15e10}}}},
                      {.name = "replays", .unit = unit::kCount, .missing = "there is no counter"}}};
}

JudgedRun mixed_run() {
  JudgedRun run{.id = "ev_run",
                .suites = {"pcie"},
                .labels = {{"node", "n17"}},
                .machine = "An invented machine",
                .duration = Seconds(12.5),
                .cases = {copy_case("0", 2.49e10), copy_case("1", 1.24e10), copy_case("2", 0)},
                .deselected = 2,
                .outcome = Outcome::Fail,
                .exit_code = 1};
  run.cases[1].findings = {"the link has 8 of its 16 lanes"};
  run.cases[2].metrics.clear();
  run.cases[2].status = Status::Error;
  run.cases[2].reason =
      "the worker was killed by SIGSEGV; its output ended: \x1b[31ma reason that is much too long "
      "for one line of a page\nand has a second";
  const auto add_gate = [&](std::size_t index, Verdict verdict, const std::string& reason,
                            std::optional<double> margin) {
    run.gates.push_back({"link is healthy",
                         run.cases[index].id,
                         verdict,
                         reason,
                         false,
                         "bandwidth >= 65% * link_limit",
                         {"pcie.yaml", 20, 12},
                         margin});
  };
  add_gate(0, Verdict::Pass, "24.9 GB/s [24.7, 25.1] >= 20.5 GB/s, margin +22%", 0.22);
  add_gate(1, Verdict::Fail, "12.4 GB/s [12.2, 12.6] is not >= 20.5 GB/s, margin -39%", -0.39);
  add_gate(2, Verdict::NotRun, "the case ended in error", std::nullopt);
  return run;
}

void expect_golden(const std::string& text, const char* name) {
  const std::filesystem::path path = std::filesystem::path(GOLDEN) / name;
  if (std::getenv("IKBENCH_APPROVE") != nullptr) std::ofstream(path) << text;
  EXPECT_EQ(text, read_file(path, 1 << 20));
}

TEST(Reports, EachFormatMatchesItsGoldenFile) {
  for (const Reporter& reporter : all_reporters()) {
    expect_golden(reporter.render(mixed_run(), {{}, "runs"}),
                  ("mixed." + std::string(reporter.name)).c_str());
  }
}

TEST(Reports, TheConsoleStaysShortAndNarrowForALargeRun) {
  JudgedRun run = mixed_run();
  for (int device = 3; device < 5000; ++device) {
    run.cases.push_back(copy_case(std::to_string(device), 1e10));
    run.gates.push_back(run.gates[1]);
  }
  const std::vector<std::string> lines = split(console_report(run, {}), '\n');
  EXPECT_LT(lines.size(), 200);
  for (const std::string& line : lines) EXPECT_LE(count_characters(line), kPageWidth) << line;
}

}  // namespace
}  // namespace ikbench::reporters
