#include "harness/types/judged_run.h"

#include "harness/base/fields.h"
#include "harness/base/lists.h"

namespace ikbench {

const Figure* MetricReport::figure(Statistic statistic) const {
  const auto found = figures.find(statistic);
  return found == figures.end() ? nullptr : &found->second;
}

const MetricReport* CaseReport::metric(std::string_view name) const {
  return find_in(metrics, name, &MetricReport::name);
}

const MetricReport* CaseReport::main_metric() const {
  const MetricReport* main = nullptr;
  for (const MetricReport& each : metrics) {
    if (each.better == Better::Neither || each.figure() == nullptr) continue;
    if (main == nullptr || (each.headline && !main->headline)) main = &each;
  }
  return main;
}

std::string_view name_of(Outcome outcome) {
  return name_among(outcome, {"PASS", "FAIL", "ERROR", "UNPROVEN", "NOT RUN", "INTERRUPTED"});
}

Verdict GateReport::effect() const {
  if (consequence.only_warns) return Verdict::Pass;
  if (!consequence.expects_failure) return verdict;
  return verdict == Verdict::Fail   ? Verdict::Pass
         : verdict == Verdict::Pass ? Verdict::Fail
                                    : verdict;
}

}  // namespace ikbench
