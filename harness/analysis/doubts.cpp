#include "harness/analysis/doubts.h"

namespace ikbench::analysis {

std::vector<Doubt> doubts_about(const CaseReport* report, std::string_view metric) {
  if (report == nullptr || report->status != Status::Ok) return {};
  std::vector<Doubt> doubts = report->doubts;
  std::erase_if(doubts, [&](const Doubt& doubt) { return doubt.metric != metric; });
  return doubts;
}

void apply_doubts(const std::vector<Doubt>& doubts, Verdict& verdict, std::string& reason) {
  for (const Doubt& doubt : doubts) {
    if (doubt.voids != verdict) continue;
    reason = verdict == Verdict::NotRun ? doubt.reason : reason + "; " + doubt.reason;
    verdict = Verdict::Unproven;
  }
}

std::optional<std::string> find_waiver(const CaseReport* report, std::string_view metric) {
  if (report == nullptr) return std::nullopt;
  if (!report->applies) return "waived: " + report->reason;
  const MetricReport* own = report->status == Status::Ok ? report->metric(metric) : nullptr;
  if (own != nullptr && !own->applies) return "waived: " + own->missing;
  return std::nullopt;
}

}  // namespace ikbench::analysis
