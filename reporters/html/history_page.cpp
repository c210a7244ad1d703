#include <fmt/format.h>

#include "reporters/html/chart.h"
#include "reporters/html/page.h"
#include "reporters/summary.h"
#include "reporters/trends.h"

namespace ikbench::reporters {
namespace {

/// Runs stand evenly apart, however their times are spaced.
LineChart chart_of(const Trend& trend, const History& history) {
  LineChart chart{subject_of(trend),
                  {"runs, by the day that they ended (UTC)"},
                  {.name = trend.metric, .unit = trend.unit, .starts_at_zero = false},
                  {{}}};
  for (const Trend::Point& point : trend.points) {
    const HistoryRun& run = history.runs[point.run];
    const auto place = static_cast<double>(chart.x.ticks.size());
    chart.x.ticks.push_back({place, spell_time(run.ended, "%F")});
    const std::string tip = fmt::format("{}{}\n{}\n{}", format_figure(point.figure, trend.unit),
                                        point.is_spike ? ", a spike" : "",
                                        spell_time(run.ended, kTimeForPeople), point.evidence_id);
    chart.lines.front().marks.emplace_back(place, Mark{point.figure, tip, run.id, point.is_spike});
  }
  for (const Trend::Step& step : trend.steps) {
    chart.x_rules.push_back(
        {static_cast<double>(step.point) - 0.5,
         fmt::format("{}{}", direction_of(trend, step),
                     step.before > 0 ? ": " + format_change({step.after / step.before - 1}) : "")});
  }
  return chart;
}

void add_step(HtmlTable& table, const Trend& trend, const Trend::Step& step,
              const History& history) {
  if (!table.takes_row()) return;
  const std::string_view direction = direction_of(trend, step);
  table.add({badge(direction == "worse"    ? Tone::Bad
                   : direction == "better" ? Tone::Good
                                           : Tone::Doubtful,
                   direction),
             subject_of(trend),
             link(history.runs[trend.points[step.point].run].id,
                  trend.metric + " " + describe_step(trend, step, history)),
             step.changes.empty() ? html("<small>nothing that the records know of</small>")
                                  : lines(step.changes),
             evidence(trend.points[step.point].evidence_id)});
}

}  // namespace

std::string history_html(const History& history) {
  const std::vector<Html> headings{"Direction", "Case", "What happened", "What changed then",
                                   "Evidence"};
  HtmlTable steps(headings);
  HtmlTable departures(headings);
  HtmlTable latest({"Case", "Metric", "Latest [95% interval]", "Runs", "Evidence"});
  Gallery gallery;
  bool has_step = false;
  bool is_worse = false;
  for (const Trend& trend : history.trends) {
    for (const Trend::Step& step : trend.steps) {
      add_step(steps, trend, step, history);
      has_step = true;
      is_worse = is_worse || direction_of(trend, step) == "worse";
    }
    if (trend.departure) add_step(departures, trend, *trend.departure, history);
    gallery.add(chart_of(trend, history));
    const Trend::Point& last = trend.points.back();
    if (latest.takes_row())
      latest.add({subject_of(trend), trend.metric, format_figure(last.figure, trend.unit),
                  trend.points.size(), evidence(last.evidence_id)});
  }
  HtmlTable runs({"Ended", "Run"});
  for (auto run = history.runs.rbegin(); run != history.runs.rend(); ++run) {
    if (runs.takes_row())
      runs.add({spell_time(run->ended, kTimeForPeople), evidence(run->id)}, run->id);
  }
  const Html body =
      html("{}{}{}{}{}{}", section("Runs that could not be read", lines(history.faults)),
           section("Steps", steps.finish()),
           section("Too recent to tell from a spike", departures.finish()),
           section("Trends, with spikes hollow", gallery.finish()),
           section("Latest figures", latest.finish()), section("Runs", runs.finish()));
  return page(is_worse   ? Tone::Bad
              : has_step ? Tone::Doubtful
                         : Tone::Faint,
              is_worse   ? "WORSE"
              : has_step ? "CHANGED"
                         : "NO STEP",
              "history of " + history.suite, count_steps(history), body);
}

}  // namespace ikbench::reporters
