#include "harness/workloads/serve/over_time.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/base/lists.h"
#include "harness/base/quantity.h"
#include "harness/stats/mean.h"
#include "harness/stats/quantile.h"
#include "harness/stats/spread.h"
#include "harness/workloads/serve/metrics.h"

namespace ikbench::serve {
namespace {

constexpr std::size_t kDriftWindows = 20;
/// Drift is from so many early windows to as many last ones.
constexpr std::size_t kComparedWindows = 5;
/// These met a server that was still filling.
constexpr std::size_t kSkippedWindows = 2;
constexpr std::size_t kFewestInAWindow = 5;
/// A smaller rise is no finding, though a gate may still hold it.
constexpr double kNotableDrift = 0.1;
constexpr std::size_t kMostPoints = 60;

struct Latency {
  const char* name;
  float Level::Kept::* member;
};
constexpr Latency kLatencies[] = {
    {"ttft", &Level::Kept::ttft}, {"tpot", &Level::Kept::tpot}, {"e2e", &Level::Kept::e2e}};

/// The rising values of the requests that were due in each of so many equal windows.
std::vector<Samples> windows_of(const Level& level, const Latency& latency, std::size_t count) {
  std::vector<Samples> windows(count);
  const double each = std::max(level.last_due.count(), 1e-9) / static_cast<double>(count);
  for (const Level::Kept& request : level.kept.items()) {
    if (request.*latency.member > 0)
      windows[std::min(static_cast<std::size_t>(request.due / each), count - 1)].push_back(
          request.*latency.member);
  }
  for (Samples& window : windows) std::ranges::sort(window);
  return windows;
}

Reading drift_of(const Level& level, const Latency& latency, std::vector<std::string>& findings) {
  if (!level.stages.empty())
    return Missing{"the load itself changes; compare the stages' own metrics"};
  const std::vector<Samples> windows = windows_of(level, latency, kDriftWindows);
  if (level.last_due < kDriftWindows * level.lifetime() ||
      std::ranges::any_of(
          windows, [](const Samples& each) { return each.size() < kFewestInAWindow; }))
    return Missing{"it takes a load 20 times as long as a request, with five in each twentieth"};
  // Until then, latency rises only because conversations pile up and grow.
  if (level.share_offered() < 0.95)
    return Missing{"it takes a load ten times as long as a conversation"};
  const auto medians = list_of(windows, stats::median);
  const Samples early(medians.begin() + kSkippedWindows,
                      medians.begin() + kSkippedWindows + kComparedWindows);
  const Samples late(medians.end() - kComparedWindows, medians.end());
  Samples changes(kComparedWindows);
  std::ranges::transform(early, late, changes.begin(),
                         [](double from, double to) { return std::log(to / from); });
  const stats::Estimate change = stats::mean(changes);
  const Estimate drift{std::expm1(change.value), std::expm1(*change.low), std::expm1(*change.high)};
  if (drift.low > kNotableDrift) {
    const double before = stats::median(early);
    const double risen = before * (1 + kNotableDrift);
    std::size_t since = kDriftWindows - 1;
    while (since > kSkippedWindows && medians[since - 1] > risen) --since;
    findings.push_back(fmt::format(
        "`{}` drifted: its median rose from {} to {}, and has been over 10% higher since about {} "
        "into the load",
        latency.name, format_quantity(before, unit::kSeconds),
        format_quantity(stats::median(late), unit::kSeconds),
        format_quantity(level.last_due.count() * static_cast<double>(since) / kDriftWindows,
                        unit::kSeconds, 2)));
  }
  return drift;
}

double middle_of(std::size_t window, std::size_t windows, Seconds span) {
  return span.count() * (static_cast<double>(window) + 0.5) / static_cast<double>(windows);
}

Plot::Line line_of(const Level& level, std::string name, Throughput::Kind kind,
                   std::size_t points) {
  Plot::Line line{.name = std::move(name),
                  .y = level.throughput.rates(kind, Seconds(0), level.end, points)};
  for (std::size_t i = 0; i < points; ++i) line.x.push_back(middle_of(i, points, level.end));
  return line;
}

Plot plot_of(const Level& level, const Latency& latency, std::size_t points) {
  Plot plot = plot_over_time(level, fmt::format("{} over time", latency.name),
                             {latency.name, unit::kSeconds});
  const std::vector<Samples> windows = windows_of(level, latency, points);
  for (const auto& [name, share] : {std::pair("p50", 0.5), {"p90", 0.9}, {"p99", 0.99}}) {
    // A percentile of fewer requests would be only the slowest one.
    if (share > 0.5 &&
        static_cast<double>(level.succeeded) * (1 - share) < static_cast<double>(points))
      break;
    Plot::Line& line = plot.lines.emplace_back(Plot::Line{name});
    for (std::size_t i = 0; i < points; ++i) {
      if (windows[i].empty()) continue;
      line.x.push_back(middle_of(i, points, level.last_due));
      line.y.push_back(stats::quantile(windows[i], share).value);
    }
  }
  for (const serving::Objective& objective : level.slo) {
    if (objective.metric == latency.name)
      plot.y_marks.push_back({objective.limit, "SLO: " + objective.text});
  }
  return plot;
}

}  // namespace

void add_drift(const Level& level, Result& result) {
  std::vector<std::string> findings;
  for (const Latency& latency : kLatencies) {
    const Reading& own = result.metrics.at(latency.name);
    // `e2e` only adds up the other two.
    const bool says_more = latency.member != &Level::Kept::e2e || findings.empty();
    std::vector<std::string> unsaid;
    result.metrics[std::string(latency.name) + "_drift"] =
        std::holds_alternative<Missing>(own)
            ? own
            : drift_of(level, latency, says_more ? findings : unsaid);
  }
  if (!level.backlog()) append(result.findings, findings);
}

Plot plot_over_time(const Level& level, std::string title, Plot::Axis y) {
  Plot plot{std::move(title), {"time", unit::kSeconds}, std::move(y)};
  for (const serving::Stage& stage : level.stages)
    plot.x_marks.push_back({stage.start.count(), stage.name});
  return plot;
}

void add_plots(const Level& level, Result& result) {
  const std::size_t points = std::min(level.succeeded / 10, kMostPoints);
  if (points < 4) return;
  Plot& load =
      result.plots.emplace_back(plot_over_time(level, "load over time", {"requests", unit::kRate}));
  load.lines = {line_of(level, "sent", Throughput::Sent, points)};
  if (level.failed() > 0)
    load.lines.push_back(line_of(level, "failed", Throughput::Failed, points));
  result.plots.emplace_back(plot_over_time(level, "requests in flight", {"requests", unit::kCount}))
      .lines = {line_of(level, "", Throughput::InFlight, points)};
  for (const Latency& latency : kLatencies) {
    if (!std::holds_alternative<Missing>(result.metrics.at(latency.name)))
      result.plots.push_back(plot_of(level, latency, points));
  }
}

}  // namespace ikbench::serve
