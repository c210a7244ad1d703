#include "reporters/trends.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/base/text.h"
#include "reporters/changes.h"
#include "reporters/formats/json_text.h"
#include "reporters/layout.h"
#include "reporters/summary.h"

namespace ikbench::reporters {
namespace {

/// The JSON report has the rest.
constexpr std::size_t kMostShown = 100;
constexpr std::size_t kSparkWidth = 24;

const HistoryRun& run_of(const Trend& trend, std::size_t point, const History& history) {
  return history.runs[trend.points[point].run];
}

/// On a scale of at least a fifth of the level, so that noise looks flat.
std::string spark_line(const Trend& trend) {
  const std::size_t count = trend.points.size();
  std::vector<double> levels;
  for (std::size_t bin = 0, bins = std::min(count, kSparkWidth); bin < bins; ++bin) {
    std::vector<double> values;
    for (std::size_t i = bin * count / bins; i < (bin + 1) * count / bins; ++i)
      values.push_back(trend.points[i].figure.value);
    levels.push_back(*median_of(std::move(values)));
  }
  const auto [low, high] = std::ranges::minmax(levels);
  const double span = std::max({high - low, std::abs(high) / 5, 1e-300});
  constexpr std::string_view kBars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::string line;
  for (const double level : levels)
    line += kBars[std::clamp(std::lround(3.5 + 7 * (level - (low + high) / 2) / span), 0L, 7L)];
  return line;
}

/// Of the last run before the step, and the first after it.
Json commits_around(const Trend& trend, const Trend::Step& step, const History& history) {
  const auto& before = run_of(trend, step.point - 1, history).revision;
  const auto& after = run_of(trend, step.point, history).revision;
  return before && after ? Json{{"before", before->commit}, {"after", after->commit}} : Json();
}

std::string describe_commits(const Trend& trend, const Trend::Step& step, const History& history) {
  const auto& before = run_of(trend, step.point - 1, history).revision;
  const auto& after = run_of(trend, step.point, history).revision;
  if (!before || !after) return "";
  if (before->brief() == after->brief()) return ", with the commit still " + after->brief();
  return fmt::format(", between the commits {} and {}", before->brief(), after->brief());
}

std::string describe_changes(const Trend::Step& step) {
  return step.changes.empty() ? "nothing that the records know of changed then"
                              : "what changed then: " + join(step.changes, "; ");
}

Json describe(const Trend& trend, const History& history) {
  Json::array_t points;
  points.reserve(trend.points.size());
  for (const Trend::Point& point : trend.points) {
    const Figure& figure = point.figure;
    points.emplace_back(
        Json{{"run", history.runs[point.run].id},
             {"value", figure.value},
             {"ci95", figure.has_interval ? Json::array({figure.low, figure.high}) : Json()},
             {"spike", point.is_spike},
             {"evidence_id", point.evidence_id}});
  }
  const auto describe = [&](const Trend::Step& step) -> Json {
    const HistoryRun& run = run_of(trend, step.point, history);
    return Json{{"point", step.point},
                {"run", run.id},
                {"ended", spell_time(run.ended)},
                {"before", step.before},
                {"after", step.after},
                {"direction", direction_of(trend, step)},
                {"changes", step.changes},
                {"commits", commits_around(trend, step, history)},
                {"new", step.is_new}};
  };
  Json entry{{"node", trend.node.empty() ? Json() : Json(trend.node)},
             {"case", trend.case_id},
             {"metric", trend.metric},
             {"unit", trend.unit},
             {"better", name_of(trend.better)},
             {"steps", list_of(trend.steps, describe)},
             {"departure", trend.departure ? describe(*trend.departure) : Json()}};
  entry["points"] = std::move(points);
  return entry;
}

}  // namespace

std::string count_steps(const History& history) {
  std::size_t steps = 0;
  for (const Trend& trend : history.trends) steps += trend.steps.size();
  std::string text = fmt::format(
      "{} in {}, over {} from {} to {}", steps == 0 ? "no step" : count_of(steps, "step"),
      count_of(history.trends.size(), "trend"), count_of(history.runs.size(), "run"),
      spell_time(history.runs.front().ended, "%F"), spell_time(history.runs.back().ended, "%F"));
  if (std::ranges::all_of(history.trends,
                          [](const Trend& trend) { return trend.points.size() < 6; }))
    text += ". It takes six runs to find one";
  for (const std::string& note : history.limitations) text += ". " + note;
  return text;
}

std::string subject_of(const Trend& trend) {
  return trend.node.empty() ? trend.case_id : trend.node + ": " + trend.case_id;
}

std::string_view direction_of(const Trend& trend, const Trend::Step& step) {
  if (trend.better == Better::Neither) return "changed";
  return trend.is_worse(step) ? "worse" : "better";
}

std::string describe_step(const Trend& trend, const Trend::Step& step, const History& history) {
  return fmt::format(
      "{} from {} to {}{} on {}{}", step.after > step.before ? "rose" : "fell",
      format_quantity(step.before, trend.unit), format_quantity(step.after, trend.unit),
      step.before > 0 ? " (" + format_change({step.after / step.before - 1}) + ")" : "",
      spell_time(run_of(trend, step.point, history).ended, kTimeForPeople),
      describe_commits(trend, step, history));
}

std::string latest_news(const Trend& trend, const History& history) {
  if (trend.departure)
    return describe_step(trend, *trend.departure, history) +
           ", which is too recent to tell from a spike; " + describe_changes(*trend.departure);
  return trend.steps.empty() ? ""
                             : describe_step(trend, trend.steps.back(), history) + "; " +
                                   describe_changes(trend.steps.back());
}

std::string history_console(const History& history) {
  std::string text = wrap("", 0, history.suite + ": " + count_steps(history));
  std::string steps;
  std::string departures;
  std::vector<std::vector<std::string>> rows{{"oldest to newest", "latest", "runs", ""}};
  for (std::size_t i = 0; i < std::min(history.trends.size(), kMostShown); ++i) {
    const Trend& trend = history.trends[i];
    const auto tell = [&](const Trend::Step& step) {
      return wrap("  " + pad(direction_of(trend, step), 9), 11, subject_of(trend)) +
             wrap("", 11, trend.metric + " " + describe_step(trend, step, history)) +
             wrap("", 11, describe_changes(step)) +
             wrap("", 11, "run " + run_of(trend, step.point, history).id);
    };
    for (const Trend::Step& step : trend.steps) steps += tell(step);
    if (trend.departure) departures += tell(*trend.departure);
    rows.push_back(
        {spark_line(trend),
         trend.metric + " " + format_quantity(trend.points.back().figure.value, trend.unit),
         std::to_string(trend.points.size()), subject_of(trend)});
  }
  if (!steps.empty()) text += "\nSteps\n" + steps;
  if (!departures.empty()) text += "\nToo recent to tell from a spike\n" + departures;
  text += "\nTrends\n" + tabulate(rows, 2);
  if (history.trends.size() > kMostShown)
    text += wrap("", 2,
                 fmt::format("and {} more; see --node and --filter, or --report json",
                             history.trends.size() - kMostShown));
  return text;
}

std::string history_json(const History& history) {
  Json::array_t runs;
  runs.reserve(history.runs.size());
  for (const HistoryRun& run : history.runs)
    runs.emplace_back(Json{{"run", run.id},
                           {"ended", spell_time(run.ended)},
                           {"commit", run.revision ? Json(run.revision->commit) : Json()},
                           {"dirty", run.revision ? Json(run.revision->is_dirty) : Json()}});
  JsonText report(
      {{"schema", "ikbench.history.v1"},
       {"suite", history.suite},
       {"limitations", Json::array_t(history.limitations.begin(), history.limitations.end())},
       {"faults", history.faults},
       {"runs", std::move(runs)}});
  report.add_list("trends", history.trends,
                  [&](const Trend& trend) { return describe(trend, history); });
  return std::move(report).text();
}

}  // namespace ikbench::reporters
