#include "reporters/changes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "harness/base/text.h"
#include "harness/types/comparison_notes.h"

namespace ikbench::reporters {
namespace {

/// Of a case that has no headline metric.
constexpr std::size_t kMostOtherSeries = 3;
constexpr std::size_t kMostCasesNamed = 3;

std::vector<const Series*> main_series(const Comparison& comparison, const CaseReport* report) {
  const auto is_headline = [&](const Series& series) {
    const MetricReport* metric = report != nullptr ? report->metric(series.metric) : nullptr;
    return metric != nullptr && metric->headline;
  };
  std::size_t others = std::ranges::any_of(comparison.series, is_headline) ? 0 : kMostOtherSeries;
  std::vector<const Series*> shown;
  for (const Series& series : comparison.series) {
    if (series.statistic == Statistic::Median && !is_headline(series)) {
      if (others == 0) continue;
      --others;
    }
    shown.push_back(&series);
  }
  return shown;
}

std::string why_uncompared(const Comparison& comparison) {
  if (comparison.kind == Comparison::Kind::New) return "new, not counted";
  if (comparison.kind == Comparison::Kind::Lost) return "lost: only the baseline has it";
  const std::string against = comparison.baseline.empty() ? "" : " with " + comparison.baseline;
  return fmt::format("not compared{}{}{}", against, comparison.reason.empty() ? "" : ": ",
                     comparison.reason);
}

/// Gathers cases under what is said of them, in the order of first mention.
class Remarks {
 public:
  void add(const std::string& text, const std::string& case_id) {
    const auto [place, fresh] = places_.emplace(text, remarks_.size());
    if (fresh) remarks_.push_back({.text = text});
    remarks_[place->second].case_ids.push_back(case_id);
  }

  std::vector<Remark> take() { return std::move(remarks_); }

 private:
  std::map<std::string, std::size_t> places_;
  std::vector<Remark> remarks_;
};

}  // namespace

std::optional<double> median_of(std::vector<double> values) {
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values);
  return std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);
}

std::optional<double> baseline_of(const Series& series) {
  return series.centre ? series.centre : median_of(series.baseline);
}

std::optional<double> candidate_of(const Series& series) {
  const double from = baseline_of(series).value_or(0);
  if (from == 0 || !series.change || !std::isfinite(series.change->value))
    return median_of(series.candidate);
  return from + std::abs(from) * series.change->value;
}

std::string format_side(std::optional<double> value, std::string_view unit) {
  return value ? format_quantity(*value, unit) : "-";
}

std::string_view describe_direction(const Series& series) {
  if (!series.change) return "not measured";
  const Figure& change = *series.change;
  const std::optional<double> low = change.has_interval ? change.low : change.value;
  const std::optional<double> high = change.has_interval ? change.high : change.value;
  if (low == 0.0 && high == 0.0) return "same";
  const bool rose = low && *low > 0;
  const bool fell = high && *high < 0;
  if (!rose && !fell) return low && high ? "no clear change" : "too few to tell";
  if (series.better == Better::Neither) return "changed";
  return rose == (series.better == Better::Higher) ? "better" : "worse";
}

std::vector<Compared> list_compared(const JudgedRun& run) {
  std::map<std::string_view, const CaseReport*> cases;
  for (const CaseReport& report : run.cases) cases.emplace(report.id, &report);
  std::set<std::string_view> failed;
  std::set<std::string_view> unproven;
  for (const GateReport& gate : run.gates) {
    if (!gate.change || !gate.case_id || gate.verdict == Verdict::Pass) continue;
    (gate.verdict == Verdict::Fail ? failed : unproven).insert(*gate.case_id);
  }
  const auto rank = [&](const Compared& each) {
    const auto any = [&](std::string_view direction) {
      return std::ranges::any_of(
          each.series, [&](const Series* one) { return describe_direction(*one) == direction; });
    };
    if (failed.contains(each.comparison->case_id)) return 0;
    if (unproven.contains(each.comparison->case_id)) return 1;
    return any("worse") ? 2 : any("better") ? 3 : 4;
  };

  std::vector<Compared> compared;
  for (const Comparison& comparison : run.comparisons) {
    if (!comparison.series.empty())
      compared.push_back({&comparison, main_series(comparison, cases[comparison.case_id])});
  }
  std::ranges::stable_sort(compared, {}, rank);
  return compared;
}

std::string Remark::name_cases() const {
  std::vector<std::string> named;
  for (const std::string& id : case_ids) {
    if (named.size() == kMostCasesNamed)
      return fmt::format("{} and {} more", join(named, ", "), case_ids.size() - named.size());
    named.push_back(id);
  }
  return join(named, ", ");
}

std::vector<Remark> list_differences(const JudgedRun& run) {
  Remarks remarks;
  for (const Comparison& comparison : run.comparisons) {
    for (const std::string& text : comparison.differences) remarks.add(text, comparison.case_id);
  }
  return remarks.take();
}

std::vector<Remark> list_notes(const JudgedRun& run) {
  Remarks remarks;
  for (const Comparison& comparison : run.comparisons) {
    for (const std::string& text : notes_of(comparison)) remarks.add(text, comparison.case_id);
  }
  return remarks.take();
}

CaseNotes::CaseNotes(const JudgedRun& run) : remarks_(list_notes(run)) {
  Remarks own;
  for (const CaseReport& report : run.cases) {
    if (const auto text = optional_text(report.effective, kCaseNote, "text"))
      own.add(*text, report.id);
  }
  for (Remark& remark : own.take()) remarks_.push_back(std::move(remark));
  for (const Remark& remark : remarks_) {
    for (const std::string& id : remark.case_ids) texts_[id].push_back(remark.text);
  }
}

std::string CaseNotes::of(const std::string& case_id) const {
  const auto found = texts_.find(case_id);
  return found == texts_.end() ? "" : join(found->second, "; ");
}

bool CaseNotes::is_compared_with_itself(const std::string& case_id) const {
  return of(case_id).find(kComparedWithItself) != std::string::npos;
}

std::vector<Remark> list_uncompared(const JudgedRun& run) {
  Remarks remarks;
  for (const bool is_new : {false, true}) {
    for (const Comparison& comparison : run.comparisons) {
      if (comparison.series.empty() && (comparison.kind == Comparison::Kind::New) == is_new)
        remarks.add(why_uncompared(comparison), comparison.case_id);
    }
  }
  return remarks.take();
}

}  // namespace ikbench::reporters
