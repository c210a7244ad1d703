#include "harness/analysis/siblings.h"

#include <fmt/format.h>
#include <ikbench/result.h>

#include "harness/analysis/doubts.h"
#include "harness/analysis/verdicts.h"
#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/gates/outlier.h"

namespace ikbench::analysis {

void Siblings::add(const PlannedGate& gate, const CaseReport* report, const std::string& kin,
                   GateReport verdict) {
  const Outlier& outlier = *gate.outlier;
  if (auto waiver = find_waiver(report, outlier.metric); waiver && gate.if_applicable) {
    verdict.reason = std::move(*waiver);
    verdict.optional = true;
  } else if (auto gap = find_gap(report, "the case", outlier.metric, outlier.statistic,
                                 metric_key(outlier.metric, outlier.statistic))) {
    verdict.reason = std::move(*gap);
  } else {
    const MetricReport& metric = *report->metric(outlier.metric);
    const std::string clan =
        fmt::format("{}\n{}\n{}\n{}\n{}", gate.name, gate.text, metric.unit, kin,
                    canonical_json(lookup(report->effective, kConditions)));
    Family& family = clans_[clan]
                         .try_emplace(optional_text(report->identity, "gpu", "name").value_or(""),
                                      Family{outlier, metric.unit})
                         .first->second;
    family.values.push_back(metric.figure(outlier.statistic)->value);
    family.places.push_back(verdicts_.size());
    verdict.reason = join(report->findings, "; ");
    if (auto doubts = doubts_about(report, outlier.metric); !doubts.empty())
      doubts_[verdicts_.size()] = std::move(doubts);
  }
  verdicts_.push_back(std::move(verdict));
}

std::vector<GateReport> Siblings::judge() && {
  for (auto& [key, families] : clans_) {
    // A machine that has lost every GPU can no longer say which model it should have.
    if (families.size() > 1 && families.contains("")) {
      const Family lost = std::move(families.extract("").mapped());
      Family& largest = std::ranges::max_element(families, {}, [](const auto& each) {
                          return each.second.values.size();
                        })->second;
      largest.values.insert(largest.values.end(), lost.values.begin(), lost.values.end());
      largest.places.insert(largest.places.end(), lost.places.begin(), lost.places.end());
    }
    for (const auto& [model, family] : families) judge(family);
  }
  return std::move(verdicts_);
}

void Siblings::judge(const Family& family) {
  std::vector<gates::Judgement> judgements =
      gates::judge(family.outlier, family.values, family.unit);
  for (std::size_t i = 0; i < judgements.size(); ++i) {
    gates::Judgement& judgement = judgements[i];
    GateReport& verdict = verdicts_[family.places[i]];
    if (judgement.verdict != Verdict::Pass && !verdict.reason.empty())
      judgement.reason += "; " + verdict.reason;
    // So that one suite can serve machines with one GPU and with eight.
    const bool is_excused = verdict.optional && family.values.size() < gates::kFewestSiblings;
    verdict.verdict = is_excused ? Verdict::NotRun : judgement.verdict;
    verdict.reason = std::move(judgement.reason);
    verdict.margin = judgement.margin;
    verdict.change = judgement.change;
    if (const auto doubts = doubts_.find(family.places[i]); doubts != doubts_.end())
      apply_doubts(doubts->second, verdict.verdict, verdict.reason);
  }
}

}  // namespace ikbench::analysis
