// The commands that measure nothing, on a copy of the first release's store.

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

#include "harness/app/baseline.h"
#include "harness/app/evidence.h"
#include "harness/app/planning.h"
#include "harness/app/report.h"
#include "harness/base/json.h"
#include "harness/base/mistake.h"
#include "harness/workloads/builtin.h"

namespace ikbench::app {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPassedRun = "ev_3021bd87ee47";
constexpr const char* kFailedRun = "ev_85197fd64f42";

class Commands : public testing::Test, public Observer {
 protected:
  void SetUp() override { fs::copy(STORED "/store", store, fs::copy_options::recursive); }
  void TearDown() override { fs::remove_all(store); }
  void diagnose(const Diagnostic& diagnostic) override { heard += diagnostic.message; }

  const fs::path store = testing::TempDir() + "ikbench-app-" + std::to_string(::getpid());
  const StoreOptions in_store{store};
  const Registry registry = builtin_workloads();
  std::string heard;
};

TEST_F(Commands, AReportGivesTheVerdictsOfThen) {
  const JudgedRun passed = report({in_store, kPassedRun}, registry, *this).run;
  EXPECT_EQ(std::tuple(passed.outcome, passed.exit_code), std::tuple(Outcome::Pass, 0));
  EXPECT_EQ(std::tuple(passed.cases.size(), passed.gates.size()), std::tuple(3U, 3U));
  EXPECT_EQ(report({in_store, kFailedRun}, registry, *this).run.exit_code, 1);
}

TEST_F(Commands, AnEditedRecordIsRefused) {
  const std::string id =
      *report({in_store, kPassedRun}, registry, *this).run.cases.at(0).evidence_id;
  Json record = evidence::Archive(store).read(id);
  record["summary"] = "all is well";
  std::ofstream(store / id / "evidence.json") << indented_json(record);
  EXPECT_THROW(report({in_store, kPassedRun}, registry, *this), Mistake);
}

TEST_F(Commands, AListingKeepsToItsQuery) {
  ListEvidenceOptions options{in_store};
  options.roles = {"run"};
  options.statuses = {"FAIL"};
  const std::vector<evidence::Entry> entries = list_evidence(options, *this).listing.entries;
  ASSERT_EQ(entries.size(), 1U);
  EXPECT_TRUE(entries[0].id.starts_with(kFailedRun));
}

TEST_F(Commands, ABaselineIsListedOnceItIsSet) {
  set_baseline({in_store, "mine", {kPassedRun}}, *this);
  const std::vector<NamedBaseline> all = list_baselines(in_store, *this);
  const auto mine = std::ranges::find(all, "mine", &NamedBaseline::name);
  ASSERT_NE(mine, all.end());
  EXPECT_TRUE(mine->short_id.starts_with(kPassedRun));
}

TEST_F(Commands, PruningRemovesNothingUnlessItIsAskedTo) {
  const std::vector<std::string> before = evidence::Archive(store).ids("");
  prune_evidence({in_store, "0s", false});
  EXPECT_EQ(evidence::Archive(store).ids(""), before);
  prune_evidence({in_store, "0s", true});
  EXPECT_LT(evidence::Archive(store).ids("").size(), before.size());
}

TEST_F(Commands, APlanHasTheSelectedCasesOrItsMistakesAreTold) {
  const Plan plan =
      plan_for({.suites = {STORED "/suite.yaml"}, .filter = "^copy"}, registry, *this);
  EXPECT_EQ(std::tuple(plan.cases.size(), plan.left_out.size()), std::tuple(1U, 2U));
  EXPECT_THROW(
      plan_for({.suites = {STORED "/suite.yaml"}, .assignments = {"nobody=1"}}, registry, *this),
      InvalidSuite);
  EXPECT_NE(heard.find("nobody"), std::string::npos);
}

TEST_F(Commands, APathIsRecordedAsWrittenSoThatABaselineHoldsInAnotherFolder) {
  std::ofstream(store / "suite.yaml")
      << "benchmarks: [{name: a, workload: model, with: {path: weights}}]";
  const Plan plan = plan_for({.suites = {store / "suite.yaml"}}, registry, *this);
  EXPECT_EQ(as_text(plan.shown_parameters_of(plan.cases.at(0)), "path"), "weights");
  EXPECT_EQ(as_text(plan.parameters_of(plan.cases.at(0)), "path"),
            fs::canonical(store) / "weights");
}

}  // namespace
}  // namespace ikbench::app
