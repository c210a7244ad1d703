#include <fmt/format.h>

#include <set>
#include "reporters/changes.h"
#include "reporters/html/chart.h"
#include "reporters/html/page.h"
#include "reporters/html/sections.h"

namespace ikbench::reporters {
namespace {

Html table_of(const char* heading, const std::vector<Remark>& remarks) {
  HtmlTable table({heading, "Cases"});
  for (const Remark& remark : remarks) {
    if (table.takes_row()) table.add({remark.text, remark.name_cases()});
  }
  return table.finish();
}

Html show_direction(std::string_view direction) {
  if (direction == "worse") return badge(Tone::Bad, direction);
  return direction == "better" ? badge(Tone::Good, direction) : Html(direction);
}

}  // namespace

Html show_comparisons(const JudgedRun& run) {
  RowChart chart{"Change from the baseline, hollow where it is not clear",
                 {"change", unit::kRatio},
                 {},
                 {{0, "no change"}}};
  HtmlTable table({"Case", "Against", "Metric", "Baseline", "Candidate", "Change [95% interval]",
                   "Direction", "Evidence"});
  for (const auto& [comparison, shown] : list_compared(run)) {
    for (const Series* series : shown) {
      const std::string change = series->change ? format_change(*series->change) : "";
      const std::string_view direction = describe_direction(*series);
      if (table.takes_row()) {
        table.add({comparison->case_id, comparison->baseline, series->name(),
                   format_side(baseline_of(*series), series->unit),
                   format_side(candidate_of(*series), series->unit), change,
                   show_direction(direction), evidence(comparison->evidence_id)},
                  series == shown.front() ? comparison->evidence_id : std::nullopt);
      }
      if (!series->change) continue;
      const bool is_clear = direction == "worse" || direction == "better" || direction == "changed";
      const std::string name = comparison->case_id + " " + series->name();
      chart.rows.push_back(
          {name,
           {*series->change,
            fmt::format("{}\n{}\n{}", name, change, comparison->evidence_id.value_or("")),
            comparison->evidence_id, !is_clear},
           fmt::format("{} {}", change, direction)});
    }
  }
  std::set<double> tolerances;
  for (const GateReport& gate : run.gates) {
    if (gate.tolerance && *gate.tolerance != 0) tolerances.insert(*gate.tolerance);
  }
  for (const double tolerance : tolerances)
    chart.rules.push_back({tolerance, fmt::format("tolerance {:+.4g}%", 100 * tolerance)});
  // Where two labels would collide, the later is left out, and zero has a tick of its own.
  if (!tolerances.empty()) chart.rules.front().label.clear();
  std::ranges::sort(chart.rules, {}, &Rule::value);
  Gallery gallery;
  if (!chart.rows.empty()) gallery.add(chart);
  return html("{}{}{}{}{}", gallery.finish(), table.finish(), table_of("Note", list_notes(run)),
              table_of("Differs under test", list_differences(run)),
              table_of("No comparison", list_uncompared(run)));
}

}  // namespace ikbench::reporters
