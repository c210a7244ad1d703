#include "harness/analysis/history.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "harness/cli/ages.h"
#include "harness/cli/commands.h"
#include "harness/cli/latest_run.h"
#include "harness/cli/option_values.h"
#include "harness/cli/references.h"
#include "harness/cli/report_file.h"
#include "harness/cli/terminal.h"
#include "harness/core/mistake.h"
#include "harness/core/text.h"
#include "harness/evidence/manifests.h"
#include "harness/evidence/store.h"
#include "harness/suite/suite.h"
#include "reporters/trends.h"

namespace ikbench::cli {
namespace {

using Render = std::string (*)(const History&);

std::vector<std::pair<Render, std::string>> reports_in(const std::vector<std::string>& requests) {
  const std::map<std::string, Render> formats{{"console", reporters::history_console},
                                              {"json", reporters::history_json},
                                              {"html", reporters::history_html}};
  std::vector<std::pair<Render, std::string>> reports;
  std::set<std::string> paths;
  for (const std::string& request : requests) {
    const std::size_t equals = request.find('=');
    const auto format = formats.find(to_lower(request.substr(0, equals)));
    if (format == formats.end())
      throw Mistake(fmt::format("a history has no report format '{}'", request.substr(0, equals)),
                    "choose console, json or html");
    const std::string path = equals == request.npos ? "-" : request.substr(equals + 1);
    if (!paths.insert(path).second || has_suites_name(path))
      throw Mistake(fmt::format("a report cannot go to '{}'", path),
                    "give each a path of its own, which is no suite's");
    reports.emplace_back(format->second, path);
  }
  if (!paths.contains("-")) reports.emplace_back(reporters::history_console, "-");
  return reports;
}

/// Oldest first.
std::vector<evidence::Manifest> runs_of(const std::string& suite, const HistoryOptions& options,
                                        const evidence::Archive& archive) {
  const std::string since = options.since ? moment_of("--since", *options.since) : "";
  std::vector<std::string> labels = options.labels;
  if (options.node) labels.push_back("node=" + *options.node);
  read_labels(labels);
  const auto holds = [](const std::string& lines, const std::string& line) {
    return lines.find("\n" + line + "\n") != lines.npos;
  };
  std::vector<evidence::Manifest> runs;
  std::set<std::string> suites;
  std::map<std::string, std::size_t> counts;
  for (const evidence::Manifest& entry : evidence::scan_manifests(archive)) {
    if (entry.role != "run" || entry.command == "noise") continue;
    if (!entry.fault.empty())
      print_error(render(
          {.is_error = false, .message = archive.file_of(entry.id).string() + " " + entry.fault}));
    for (const std::string& name : split(trim(entry.suites), '\n')) suites.insert(name);
    if (!holds(entry.suites, suite) || entry.measured < since ||
        !std::ranges::all_of(
            labels, [&](const std::string& label) { return holds(entry.labels, label); })) {
      continue;
    }
    if (entry.is_in_future) {
      print_error(render(
          {.is_error = false, .message = describe_future_date(entry) + ", so it is left out"}));
    } else if (++counts[entry.node()] <= options.last) {
      runs.push_back(entry);
    }
  }
  if (runs.empty()) {
    throw Mistake(
        fmt::format("{} holds no such run of the suite '{}'", archive.folder().string(), suite),
        suites.empty()           ? "name another store with --runs-dir"
        : suites.contains(suite) ? "see --node, --label and --since"
                                 : suggest(suite, {suites.begin(), suites.end()}));
  }
  std::ranges::reverse(runs);
  return runs;
}

}  // namespace

int history(const HistoryOptions& options, const Registry& registry) {
  const auto reports = reports_in(options.reports);
  const std::string suite = std::filesystem::is_regular_file(options.suite)
                                ? suite::name_in(options.suite)
                                : options.suite;
  const evidence::Archive archive(evidence::runs_folder(options.runs_dir));
  analysis::HistoryRules rules{.metrics = options.metrics,
                               .tolerance = read_share("--tolerance", options.tolerance)};
  if (options.filter) rules.takes_case = filter_for(*options.filter);
  History found = analysis::trace_history(archive, runs_of(suite, options, archive), rules,
                                          known_parameters(registry));
  found.suite = suite;
  for (const std::string& fault : found.faults) print_error(render({.message = fault}));
  const auto lacks = [&](const std::string& metric) {
    return std::ranges::count(found.trends, metric, &Trend::metric) == 0;
  };
  if (found.trends.empty() || std::ranges::any_of(options.metrics, lacks))
    throw Mistake("those runs measured no such case or metric", "see --filter and --metric");
  const auto is_shown = [](const auto& each) {
    return each.first == reporters::history_console && each.second == "-";
  };
  if (std::ranges::none_of(reports, is_shown)) print_error(reporters::history_console(found));
  for (const auto& [report, path] : reports) {
    try {
      path == "-" ? print_output(report(found)) : ReportFile(path, false).write(report(found));
    } catch (const std::system_error& error) {
      throw Mistake(fmt::format("cannot write a report to '{}': {}", path, error.code().message()),
                    "name a file in a folder that exists");
    }
  }
  return found.faults.empty() ? 0 : kFault;
}

}  // namespace ikbench::cli
