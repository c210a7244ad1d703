#include "reporters/html/chart.h"

#include <algorithm>
#include <array>
#include <limits>
#include <span>

#include "harness/base/text.h"

namespace ikbench::reporters {
namespace {

constexpr double kEndless = std::numeric_limits<double>::infinity();
/// Beyond this many in a line, marks are drawn small.
constexpr std::size_t kCrowd = 40;

/// A circle, a square, a triangle and a diamond, about the point that the path has moved to.
constexpr std::array<const char*, 4> kShapes{"m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
                                             "m-3.5-3.5h7v7h-7z", "m0-5l4.5 8h-9z",
                                             "m0-5l5 5l-5 5l-5-5z"};
constexpr const char* kDot = "m-2 0a2 2 0 1 0 4 0a2 2 0 1 0-4 0";

void add_extent(std::vector<double>& values, const Figure& figure) {
  values.insert(values.end(), {figure.value, figure.low.value_or(figure.value),
                               figure.high.value_or(figure.value)});
}

Html shape_at(double x, double y, const char* shape, bool is_hollow) {
  return html(R"(<path class="mark{}" d="M{} {}{}"/>)", is_hollow ? " hollow" : "", x, y, shape);
}

/// An open interval is dotted, and runs to the chart's edge.
Html draw_mark(const Mark& mark, const Scale& scale, double across, bool is_upright,
               const Html& shape) {
  Html drawn = html("<title>{}</title>", mark.tip);
  if (const Figure& figure = mark.figure; figure.has_interval) {
    const double low = scale.at(figure.low.value_or(-kEndless));
    const double high = scale.at(figure.high.value_or(kEndless));
    drawn += html(
        R"(<path class="trace{}" d="{}"/>)", figure.low && figure.high ? "" : " dashed",
        is_upright ? html("M{} {}V{}", across, low, high) : html("M{} {}H{}", low, across, high));
  }
  drawn += shape;
  return mark.target ? html("<a href=\"#{}\">{}</a>\n", *mark.target, drawn)
                     : html("<g>{}</g>\n", drawn);
}

Html draw_x_axis(const Axis& axis, const Scale& scale, double top, double bottom) {
  Html drawn;
  for (const Tick& tick : scale.ticks()) {
    const double x = scale.at(tick.value);
    drawn += html(
        R"(<path class="grid" d="M{} {}V{}"/><text x="{}" y="{}" text-anchor="middle">{}</text>)",
        x, top, bottom, x, bottom + 18, tick.label);
  }
  drawn += html(R"(<text class="strong" x="{}" y="{}" text-anchor="middle">{}</text>)",
                (scale.at(-kEndless) + scale.at(kEndless)) / 2, bottom + 36, axis.title());
  return drawn;
}

Html draw_upright_rules(const std::vector<Rule>& rules, const Scale& scale, double top,
                        double bottom) {
  Html drawn;
  double free_from = 0;
  for (const Rule& rule : rules) {
    const double x = scale.at(rule.value);
    const double half = 3.5 * static_cast<double>(count_characters(rule.label));
    drawn += html(R"(<path class="limit" d="M{} {}V{}"/>)", x, top, bottom);
    const double centre =
        std::min(std::max(x, scale.at(-kEndless) - 12 + half), scale.at(kEndless) + 30 - half);
    if (centre - half < free_from) continue;
    drawn += html(R"(<text class="strong" x="{}" y="{}" text-anchor="middle">{}</text>)", centre,
                  top - 5, rule.label);
    free_from = centre + half;
  }
  return drawn;
}

Html draw_line(const LineChart::Line& line, std::size_t style, const Scale& x, const Scale& y) {
  Html path;
  Html marks;
  for (const auto& [place, mark] : line.marks) {
    const double across = x.at(place);
    const double up = y.at(mark.figure.value);
    path += html("{}{} {}", path.empty() ? "M" : "L", across, up);
    const char* shape =
        line.marks.size() > kCrowd && !mark.is_hollow ? kDot : kShapes.at(style % kShapes.size());
    marks += draw_mark(mark, y, across, true,
                       shape_at(across, up, shape, mark.is_hollow || style >= kShapes.size()));
    if (!mark.label.empty() && line.marks.size() <= kCrowd / 4)
      marks += html(R"(<text class="halo" x="{}" y="{}" text-anchor="end">{}</text>)", across - 5,
                    up - 6, mark.label);
  }
  return html("<g class=\"s{}\"><path class=\"trace\" d=\"{}\"/>\n{}</g>", style % kShapes.size(),
              path, marks);
}

Html draw_key(const std::string& name, std::size_t style) {
  return html(
      R"(<span class="key"><svg class="s{}" width="24" height="12"><path class="trace" d="M0 6H24"/>{}</svg> {}</span>)",
      style % kShapes.size(),
      shape_at(12, 6, kShapes.at(style % kShapes.size()), style >= kShapes.size()), name);
}

}  // namespace

Html draw(const LineChart& chart) {
  constexpr double kLeft = 84;
  constexpr double kRight = 536;
  constexpr double kTop = 20;
  constexpr double kBottom = 240;
  std::vector<double> xs;
  std::vector<double> ys;
  for (const LineChart::Line& line : chart.lines) {
    for (const auto& [place, mark] : line.marks) {
      xs.push_back(place);
      add_extent(ys, mark.figure);
    }
  }
  for (const Rule& rule : chart.y_rules) ys.push_back(rule.value);
  const Scale x(chart.x, std::move(xs), kLeft + 12, kRight);
  const Scale y(chart.y, std::move(ys), kBottom, kTop);

  Html drawn = draw_x_axis(chart.x, x, kTop, kBottom);
  for (const Tick& tick : y.ticks()) {
    const double up = y.at(tick.value);
    drawn +=
        html(R"(<path class="grid" d="M{} {}H{}"/><text x="{}" y="{}" text-anchor="end">{}</text>)",
             kLeft, up, kRight, kLeft - 4, up + 4, tick.label);
  }
  drawn += html(
      R"svg(<text class="strong" transform="translate(11 {}) rotate(-90)" text-anchor="middle">{}</text>)svg",
      (kTop + kBottom) / 2, chart.y.title());
  drawn += draw_upright_rules(chart.x_rules, x, kTop, kBottom);
  Html keys;
  for (std::size_t i = 0; i < chart.lines.size(); ++i) {
    drawn += draw_line(chart.lines[i], i, x, y);
    if (!chart.lines[i].name.empty()) keys += draw_key(chart.lines[i].name, i);
  }
  for (const Rule& rule : chart.y_rules) {
    const double up = y.at(rule.value);
    drawn += html(
        R"(<path class="limit" d="M{} {}H{}"/><text class="strong halo" x="{}" y="{}">{}</text>)",
        kLeft, up, kRight, kLeft + 16, up - 5, rule.label);
  }
  return html(
      "<figure><figcaption>{}</figcaption><svg viewBox=\"0 0 580 284\">{}</svg>{}</figure>\n",
      chart.title, drawn, keys);
}

Html draw(const RowChart& chart) {
  constexpr double kLeft = 440;
  constexpr double kRight = 900;
  constexpr double kTop = 20;
  constexpr double kPitch = 20;
  constexpr std::size_t kLongestName = 60;
  const auto rows = std::span(chart.rows).first(std::min(chart.rows.size(), RowChart::kMostRows));
  const double bottom = kTop + kPitch * static_cast<double>(rows.size());
  std::vector<double> xs;
  for (const RowChart::Row& row : rows) add_extent(xs, row.mark.figure);
  for (const Rule& rule : chart.rules) xs.push_back(rule.value);
  const Scale x(chart.x, std::move(xs), kLeft, kRight);

  Html drawn = draw_x_axis(chart.x, x, kTop, bottom);
  drawn += draw_upright_rules(chart.rules, x, kTop, bottom);
  double down = kTop + kPitch / 2;
  for (const auto& [name, mark, note] : rows) {
    drawn += html(
        R"(<text class="strong" x="{}" y="{}" text-anchor="end">{}</text><text x="{}" y="{}">{}</text><g class="s0">{}</g>)",
        kLeft - 16, down + 4, shorten(name, kLongestName), kRight + 16, down + 4, note,
        draw_mark(mark, x, down, false,
                  shape_at(x.at(mark.figure.value), down, kShapes[0], mark.is_hollow)));
    down += kPitch;
  }
  const std::string part = rows.size() < chart.rows.size()
                               ? ": the first " + std::to_string(rows.size()) + " of " +
                                     count_of(chart.rows.size(), "row")
                               : "";
  return html(
      "<figure class=\"wide\"><figcaption>{}{}</figcaption><svg viewBox=\"0 0 1200 "
      "{}\">{}</svg></figure>\n",
      chart.title, part, bottom + 44, drawn);
}

Html Gallery::finish(bool has_intervals) const {
  if (count_ == 0) return {};
  Html all = html("<div class=\"charts\">\n{}</div>\n", charts_);
  if (count_ > kMostCharts)
    all += html("<p>{} would not fit; the tables have their figures.</p>\n",
                count_of(count_ - kMostCharts, "more chart"));
  if (!has_intervals) return all;
  all += html(
      "<p><small>Bars are 95% intervals, dotted where an end is open. Point at a mark for its "
      "figure and its record.</small></p>\n");
  return all;
}

}  // namespace ikbench::reporters
