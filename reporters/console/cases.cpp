#include "reporters/console/cases.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "harness/base/text.h"
#include "reporters/percentiles.h"

namespace ikbench::reporters {
namespace {

/// For each benchmark. The JSON report has the rest.
constexpr std::size_t kMostRows = 100;
constexpr std::size_t kMostNotes = 10;
constexpr std::size_t kMostColumns = 3;

using Cases = std::span<const CaseReport>;
using Row = std::vector<std::string>;
/// The limitations that hold in several benchmarks, with the names of those.
using SharedNotes = std::map<std::string, std::vector<std::string>>;

/// The headline metrics that have figures, or else the first few that do.
std::vector<std::string> columns_of(Cases cases) {
  std::vector<std::string> headlines;
  std::vector<std::string> others;
  for (const CaseReport& report : cases) {
    for (const MetricReport& metric : report.metrics) {
      if (metric.figure() != nullptr) add_once(metric.headline ? headlines : others, metric.name);
    }
  }
  others.resize(std::min(others.size(), kMostColumns));
  return headlines.empty() ? others : headlines;
}

/// "24.9 GB/s [24.7, 25.1], 79% of Gen4 x16".
std::string cell_of(const CaseReport& report, const std::string& name) {
  const MetricReport* metric = report.metric(name);
  if (metric == nullptr || metric->figure() == nullptr) return "-";
  std::string cell = format_figure(*metric->figure(), metric->unit);
  const MetricReport* limit = report.metric(metric->limit);
  if (limit != nullptr && limit->figure() != nullptr && limit->figure()->value > 0) {
    cell += fmt::format(
        ", {:.0f}% of {}", 100 * metric->figure()->value / limit->figure()->value,
        limit->label.empty() ? format_quantity(limit->figure()->value, limit->unit) : limit->label);
  }
  return cell;
}

std::string table_of(Cases cases) {
  std::vector<std::string> axes;
  for (const CaseReport& report : cases) {
    for (const auto& [name, value] : report.axes) add_once(axes, name);
  }
  const std::vector<std::string> columns = columns_of(cases);
  std::vector<Row> rows{axes};
  rows.front().insert(rows.front().end(), columns.begin(), columns.end());
  rows.front().emplace_back();

  // In a long table, the cases that went wrong are the ones to keep.
  const auto troubled = static_cast<std::size_t>(std::ranges::count_if(
      cases, [](const CaseReport& each) { return each.status != Status::Ok; }));
  std::size_t room_for_troubled = std::min(
      troubled, std::max(kMostRows / 2, kMostRows - std::min(kMostRows, cases.size() - troubled)));
  std::size_t room_for_ok = kMostRows - room_for_troubled;
  std::size_t shown = 0;
  const std::string* last_reason = nullptr;
  for (const CaseReport& report : cases) {
    std::size_t& room = report.status == Status::Ok ? room_for_ok : room_for_troubled;
    if (room == 0) continue;
    --room;
    ++shown;
    Row& row = rows.emplace_back();
    for (const std::string& axis : axes) {
      const auto found = std::ranges::find(report.axes, axis, &Coordinate::first);
      row.push_back(found == report.axes.end() ? "-" : shorten(found->second, 40));
    }
    if (report.status != Status::Ok) {
      const bool repeated = last_reason != nullptr && *last_reason == report.reason;
      row.push_back(repeated ? fmt::format("{}, as above", name_of(report.status))
                             : summarise_case(report));
      last_reason = &report.reason;
      continue;
    }
    for (const std::string& column : columns) row.push_back(cell_of(report, column));
    row.emplace_back();
  }
  std::erase_if(rows, [](const Row& row) { return join(row, "").empty(); });
  std::string table = tabulate(rows, 4);
  if (shown < cases.size())
    table +=
        wrap("", 4, fmt::format("and {} more; --report json has them all", cases.size() - shown));
  return table;
}

std::string tabulate_percentiles(Cases cases) {
  const Percentiles all = list_percentiles(cases);
  if (all.cases.empty()) return "";
  std::vector<Row> table{all.headings};
  std::string counters;
  for (const auto& [report, rows, own_counters] : all.cases) {
    const std::string axes = shorten(join(list_of(report->axes, &Coordinate::second), ", "), 24);
    for (Row row : rows) {
      row.front() = !row.front().empty() ? "  " + shorten(row.front(), 22)
                    : axes.empty()       ? "all"
                                         : axes;
      table.push_back(std::move(row));
    }
    if (!own_counters.empty())
      counters += wrap("    ", 4, (axes.empty() ? "" : axes + ": ") + own_counters);
  }
  return "\n" + tabulate(table, 4) + counters;
}

/// Each once, with how many cases it holds for if that is not all of them.
std::string notes_of(Cases cases, std::vector<std::string> CaseReport::* member,
                     const std::string& lead, std::size_t indent,
                     const SharedNotes& told_elsewhere = {}) {
  std::vector<std::string> order;
  std::map<std::string, std::vector<const CaseReport*>> holders;
  for (const CaseReport& report : cases) {
    for (const std::string& note : report.*member) {
      if (told_elsewhere.contains(note)) continue;
      if (holders[note].empty()) order.push_back(note);
      holders[note].push_back(&report);
    }
  }
  std::string text;
  for (const std::string& note : std::span(order).first(std::min(order.size(), kMostNotes))) {
    const std::vector<const CaseReport*>& held_by = holders[note];
    const std::string scope = held_by.size() >= cases.size() ? ""
                              : held_by.size() == 1
                                  ? fmt::format(" ({})", held_by.front()->id)
                                  : fmt::format(" ({})", count_of(held_by.size(), "case"));
    text += wrap(lead, indent, note + scope);
  }
  if (order.size() > kMostNotes)
    text += wrap(lead, indent, fmt::format("and {} more", order.size() - kMostNotes));
  return text;
}

SharedNotes shared_notes(Cases cases) {
  SharedNotes notes;
  for (const CaseReport& report : cases) {
    for (const std::string& note : report.limitations) {
      std::vector<std::string>& holders = notes[note];
      if (holders.empty() || holders.back() != report.benchmark)
        holders.push_back(report.benchmark);
    }
  }
  std::erase_if(notes, [](const auto& note) { return note.second.size() < 2; });
  return notes;
}

std::string describe_benchmark(Cases cases, const SharedNotes& shared, const Style& style) {
  std::vector<std::string> subjects;
  for (const CaseReport& report : cases) {
    if (!report.subject.empty() && subjects.size() <= kMostColumns)
      add_once(subjects, report.subject);
  }
  if (subjects.size() > kMostColumns) subjects.back() = "…";
  const std::string name = printable(cases.front().benchmark);
  return wrap(fmt::format("  {} ", style.paint(Tone::Strong, name)), count_characters(name) + 3,
              fmt::format("({}){}{}", cases.front().workload, subjects.empty() ? "" : ": ",
                          join(subjects, "; "))) +
         table_of(cases) + tabulate_percentiles(cases) +
         notes_of(cases, &CaseReport::findings,
                  "    " + style.paint(Tone::Doubtful, "found:") + " ", 11) +
         notes_of(cases, &CaseReport::limitations, "    note: ", 10, shared);
}

}  // namespace

std::string describe_cases(const std::vector<CaseReport>& cases,
                           const std::set<std::string>& left_out, const Style& style) {
  const SharedNotes shared = shared_notes(cases);
  std::string text;
  for (auto first = cases.begin(); first != cases.end();) {
    const auto last = std::find_if(first, cases.end(), [&](const CaseReport& each) {
      return each.benchmark != first->benchmark;
    });
    if (!left_out.contains(first->benchmark))
      text += (text.empty() ? "" : "\n") + describe_benchmark({first, last}, shared, style);
    first = last;
  }
  if (!shared.empty()) text += "\n";
  for (const auto& [note, holders] : shared) {
    text += wrap("  note: ", 8, fmt::format("{} (in {})", note, shorten(join(holders, ", "), 200)));
  }
  return text;
}

std::vector<std::string> main_figures(const CaseReport& report) {
  std::vector<std::string> figures = columns_of({&report, 1});
  for (std::string& name : figures) name += " " + cell_of(report, name);
  return figures;
}

std::string summarise_case(const CaseReport& report) {
  if (report.status != Status::Ok)
    return fmt::format("{}: {}", name_of(report.status), report.reason);
  const std::vector<std::string> figures = main_figures(report);
  return figures.empty() ? "ok" : figures.front();
}

}  // namespace ikbench::reporters
