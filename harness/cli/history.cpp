#include "harness/app/history.h"
#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <set>
#include "harness/base/mistake.h"
#include "harness/base/text.h"
#include "harness/cli/console_observer.h"
#include "harness/cli/report_file.h"
#include "harness/cli/shared_options.h"
#include "harness/types/exit_codes.h"
#include "reporters/trends.h"

namespace ikbench::cli {
namespace {

constexpr const char* kHistoryExamples = R"(Examples:
  ikbench history qualify --node n17
  ikbench history pcie --filter h2d --report html=history.html)";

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

int report_history(const app::HistoryOptions& options, const std::vector<std::string>& requests,
                   bool fails_on_step, const Registry& registry) {
  const auto reports = reports_in(requests);
  ConsoleObserver observer;
  const History found = app::history(options, registry, observer);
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
  for (const Trend& trend : found.trends) {
    const auto is_alarm = [&](const Trend::Step& step) {
      return step.is_new && trend.is_worse(step);
    };
    if (!fails_on_step || std::ranges::none_of(trend.steps, is_alarm)) continue;
    print_error(printable(reporters::subject_of(trend)) +
                " has a new step for the worse, so the exit code is 1.\n");
    return kFoundFault;
  }
  return found.faults.empty() ? 0 : kFault;
}

}  // namespace

Command add_history(CLI::App& parser, const Invocation& invocation) {
  CLI::App& command =
      *parser.add_subcommand("history", "Show a suite's figures over time, and where they stepped")
           ->footer(kHistoryExamples);
  auto options = add_store_options<app::HistoryOptions>(command, invocation);
  add_option(command, "SUITE", options->suite, " ", "Its name, or its file")->required();
  add_option(command, "--node", options->node, "NAME", "Only this node's runs");
  add_repeatable(command, "--label", options->labels, "NAME=VALUE", "Only runs with this label");
  add_option(command, "--filter", options->filter, "REGEX",
             "Only the cases whose ids hold a match");
  add_repeatable(command, "--metric", options->metrics, "NAME",
                 "What to follow (default: each case's first metric, and those gated)");
  add_option(command, "--since", options->since, "WHEN", "An age such as 90d, or a date in UTC");
  add_option(command, "--last", options->last, "N",
             "At most so many runs of each node (default: 365)")
      ->check(CLI::Range(1, 10'000));
  add_option(command, "--tolerance", options->tolerance, "SHARE",
             "The smallest step to tell of (default: 2%)");
  const auto reports = std::make_shared<std::vector<std::string>>();
  add_repeatable(command, "--report", *reports, "FORMAT=PATH",
                 "Write a report to a file, or to - for stdout: console, json or html");
  const CLI::Option* fails =
      command.add_flag("--fail-on-step")
          ->description("Exit 1 if the newest run brings to light a step for the worse");
  return {&command, [=, &invocation] {
            return report_history(*options, *reports, !fails->empty(), invocation.registry);
          }};
}

}  // namespace ikbench::cli
