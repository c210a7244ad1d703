// RFC 4180: a row for each statistic of each case, with its change if it was compared.

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <utility>

#include "harness/base/text.h"
#include "reporters/changes.h"
#include "reporters/reporters.h"

namespace ikbench::reporters {
namespace {

constexpr std::string_view kHeader =
    "run,case,benchmark,workload,status,metric,statistic,unit,value,ci95_low,ci95_high,n,"
    "against,baseline,change,change_low,change_high,reason,notes\r\n";

using Change = std::pair<const Comparison*, const Series*>;

/// A leading apostrophe keeps a spreadsheet from taking the text for a formula.
std::string text_field(std::string_view text) {
  std::string field = printable_lines(text);
  if (trim(field).find_first_of("=+-@") == 0) field.insert(0, 1, '\'');
  // Some spreadsheets split at semicolons.
  if (field.find_first_of(",;\"\n") == std::string::npos) return field;
  return '"' + join(split(field, '"'), "\"\"") + '"';
}

std::string number_field(std::optional<double> number) {
  return number && std::isfinite(*number) ? fmt::format("{}", *number) : "";
}

/// The value and the ends of its interval.
std::string figure_fields(const std::optional<Figure>& figure) {
  if (!figure) return ",,";
  return join({number_field(figure->value), number_field(figure->low), number_field(figure->high)},
              ",");
}

std::string change_fields(const Change& change) {
  const auto& [comparison, series] = change;
  if (series == nullptr) return ",," + figure_fields(std::nullopt);
  return join({text_field(comparison->baseline), number_field(baseline_of(*series)),
               figure_fields(series->change)},
              ",");
}

}  // namespace

std::string csv_report(const JudgedRun& run, const Presentation& /*presentation*/) {
  std::multimap<std::string_view, const Comparison*> comparisons;
  for (const Comparison& each : run.comparisons) comparisons.emplace(each.case_id, &each);

  const CaseNotes notes(run);
  std::string text(kHeader);
  for (const CaseReport& report : run.cases) {
    const std::string lead =
        join({text_field(run.id.value_or("")), text_field(report.id), text_field(report.benchmark),
              text_field(report.workload), text_field(name_of(report.status))},
             ",");
    const auto add_row = [&](const MetricReport& metric, std::string_view statistic,
                             const std::optional<Figure>& figure, const Change& change) {
      text += join({lead, text_field(metric.name), text_field(statistic), text_field(metric.unit),
                    figure_fields(figure), figure && figure->n ? std::to_string(*figure->n) : "",
                    change_fields(change),
                    text_field(report.reason.empty() ? metric.missing : report.reason),
                    text_field(notes.of(report.id))},
                   ",") +
              "\r\n";
    };
    const auto change_of = [&](const MetricReport& metric, Statistic statistic) -> Change {
      for (auto [each, end] = comparisons.equal_range(report.id); each != end; ++each) {
        if (const Series* series = each->second->find(metric.name, statistic))
          return {each->second, series};
      }
      return {};
    };
    if (report.metrics.empty()) add_row({}, "", std::nullopt, {});
    for (const MetricReport& metric : report.metrics) {
      if (metric.figures.empty()) add_row(metric, "", std::nullopt, {});
      for (const auto& [statistic, figure] : metric.figures)
        add_row(metric, name_of(statistic), figure, change_of(metric, statistic));
    }
  }
  return text;
}

}  // namespace ikbench::reporters
