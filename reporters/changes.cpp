#include "reporters/changes.h"

#include <fmt/ranges.h>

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
    if (series.statistic == Statistic::Median && !is_headline(series) &&
        series.baseline_alone.empty()) {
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

/// Gathers cases under what `say` says of them, in the order of first mention.
std::vector<Remark> remarks_on(const auto& items, const auto& id_of, const auto& say) {
  std::map<std::string, std::size_t> places;
  std::vector<Remark> remarks;
  for (const auto& item : items) {
    for (const std::string& text : std::invoke(say, item)) {
      if (places.emplace(text, remarks.size()).second) remarks.push_back({.text = text});
      remarks[places[text]].case_ids.push_back(item.*id_of);
    }
  }
  return remarks;
}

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

std::vector<std::string> cells_of(const Series& series) {
  return {series.name(), format_side(baseline_of(series), series.unit),
          format_side(candidate_of(series), series.unit),
          series.change ? format_change(*series.change) : "",
          std::string(describe_direction(series))};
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
  const auto named = first_of(case_ids, kMostCasesNamed);
  const std::size_t more = case_ids.size() - named.size();
  return fmt::format("{}{}", fmt::join(named, ", "),
                     more > 0 ? fmt::format(" and {} more", more) : "");
}

std::vector<Remark> list_differences(const JudgedRun& run) {
  return remarks_on(run.comparisons, &Comparison::case_id, &Comparison::differences);
}

std::vector<Remark> list_notes(const JudgedRun& run) {
  return remarks_on(run.comparisons, &Comparison::case_id,
                    [](const Comparison& each) { return notes_of(each); });
}

CaseNotes::CaseNotes(const JudgedRun& run) : remarks_(list_notes(run)) {
  append(remarks_, remarks_on(run.cases, &CaseReport::id, [](const CaseReport& report) {
           const auto text = optional_text(report.effective, kCaseNote, "text");
           return text ? std::vector{*text} : std::vector<std::string>();
         }));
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
  auto remarks = remarks_on(run.comparisons, &Comparison::case_id, [](const Comparison& each) {
    return each.series.empty() ? std::vector{why_uncompared(each)} : std::vector<std::string>();
  });
  std::ranges::stable_partition(remarks, [](auto& each) { return !each.text.starts_with("new"); });
  return remarks;
}

}  // namespace ikbench::reporters
