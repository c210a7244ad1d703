#include "harness/cli/cli.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "harness/cli/commands.h"
#include "harness/cli/terminal.h"
#include "harness/cli/version.h"
#include "harness/core/diagnostic.h"
#include "harness/core/guardian.h"
#include "harness/core/mistake.h"
#include "harness/core/text.h"
#include "harness/runner/worker_main.h"

namespace ikbench {
namespace cli {
namespace {

constexpr const char* kExamples = R"(Examples:
  ikbench run suites/quick.yaml           check that this machine is healthy
  ikbench run suites/pcie.yaml            hold each GPU's copies to its link's limit
  ikbench list my-suite.yaml              validate a suite, and see its cases
  ikbench workloads memory                see a workload's parameters and metrics

`ikbench COMMAND --help` has each command's options.)";

constexpr const char* kRunExamples = R"(Examples:
  ikbench run suites/pcie.yaml --set floor=75% --filter size:256MiB
  ikbench run suites/memory.yaml --report json=memory.json --label node=n17
  ikbench run suites/quick.yaml --report json=- | jq -r .verdict

Exit codes, of which the first that applies is given:
  2         bad usage, suite or output path; nothing ran
  130, 143  interrupted; finished cases are kept
  1         a gate or a check failed
  4         a case ended in error, or evidence could not be written
  3         a gate is UNPROVEN or NOT RUN, or no case ran
  0         everything passed)";

constexpr const char* kListExamples = R"(Examples:
  ikbench list suites/pcie.yaml
  ikbench list suites/memory.yaml --filter op:copy)";

constexpr const char* kWorkloadsExamples = R"(Examples:
  ikbench workloads
  ikbench workloads device_copy
  ikbench workloads --schema > suite.v1.json)";

/// An option that may be repeated, and takes one value each time.
void add_repeatable(CLI::App& command, const char* name, std::vector<std::string>& values,
                    const char* placeholder, const char* help) {
  command.add_option(name, values, help)->allow_extra_args(false)->option_text(placeholder);
}

void add_selection(CLI::App& command, Selection& selection) {
  command.add_option("SUITE", selection.suites, "Suite files")->required()->option_text("...");
  command.add_option("--filter", selection.filter, "Only the cases whose ids hold a match")
      ->option_text("REGEX");
  add_repeatable(command, "--tag", selection.tags, "TAG",
                 "Only the benchmarks with any of these tags");
  add_repeatable(command, "--config", selection.configs, "FILE",
                 "Variables and gates for a machine or a model");
  add_repeatable(command, "--set", selection.assignments, "NAME=VALUE",
                 "Set a variable; '[a,b]' is a list");
}

/// CLI11 says only that an argument was not expected.
Mistake explain(const CLI::ParseError& error, const CLI::App& app) {
  const CLI::App& command = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
  const std::string help =
      fmt::format("see `ikbench {}--help`", &command == &app ? "" : command.get_name() + " ");
  const std::vector<std::string> unknown = app.remaining(true);
  if (unknown.empty()) {
    const std::string message = error.what();
    const std::size_t repeated = message.find(": At Most 1 required");
    return {
        repeated == std::string::npos ? message : message.substr(0, repeated) + " is given twice",
        help};
  }
  const std::string word = unknown.front().substr(0, unknown.front().find('='));
  const bool option = word.starts_with('-');
  std::vector<std::string> names;
  for (const CLI::Option* each : command.get_options()) {
    if (option && !each->get_lnames().empty()) names.push_back("--" + each->get_lnames().front());
  }
  for (const CLI::App* each : command.get_subcommands({})) {
    if (!option) names.push_back(each->get_name());
  }
  if (word.ends_with(".yaml") || word.ends_with(".yml")) names.clear();
  const auto near = nearest(word, names);
  return {fmt::format("{} '{}'",
                      option             ? "there is no option"
                      : &command == &app ? "there is no command"
                                         : "unexpected argument",
                      word),
          near ? fmt::format("did you mean '{}'?", *near) : help};
}

int dispatch(int argc, char** argv, const Registry& registry) {
  CLI::App app("ikbench measures the speed of inference systems, records evidence and gates on it.",
               "ikbench");
  app.set_version_flag("--version", fmt::format("ikbench {}", version()),
                       "Print the version and exit");
  app.require_subcommand(0, 1);

  RunOptions run_options{.arguments = {argv + 1, argv + argc}};
  CLI::App& run_command =
      *app.add_subcommand("run", "Measure suites, record evidence and judge their gates");
  add_selection(run_command, run_options.selection);
  add_repeatable(run_command, "--label", run_options.labels, "NAME=VALUE",
                 "Keep a label in the run's records");
  add_repeatable(run_command, "--report", run_options.reports, "FORMAT=PATH",
                 "Write a report to a file, or to - for stdout: console, json, junit, markdown, "
                 "csv, gbench, bencher or prometheus");
  run_command
      .add_option("--runs-dir", run_options.runs_dir,
                  "Where records go (default: $IKBENCH_RUNS_DIR, or ./runs)")
      ->option_text("FOLDER");
  run_command.add_flag("--allow-unproven", run_options.allow_unproven,
                       "Do not exit 3 for an UNPROVEN gate");
  run_command.footer(kRunExamples);

  Selection selection;
  CLI::App& list_command =
      *app.add_subcommand("list", "Validate suites and print their case ids; measures nothing");
  add_selection(list_command, selection);
  list_command.footer(kListExamples);

  WorkloadsOptions workloads_options;
  CLI::App& workloads_command =
      *app.add_subcommand("workloads", "Describe the workloads, their parameters and metrics");
  auto* name =
      workloads_command.add_option("NAME", workloads_options.name, "One workload, in full")
          ->option_text(" ");
  auto* schema =
      workloads_command
          .add_flag("--schema", workloads_options.schema, "Print the JSON Schema of suites")
          ->excludes(name);
  workloads_command.add_flag("--markdown", workloads_options.markdown, "Print the reference page")
      ->excludes(name)
      ->excludes(schema);
  workloads_command.footer(kWorkloadsExamples);
  app.footer(kExamples);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& done) {
    return app.exit(done);
  } catch (const CLI::ParseError& error) {
    throw explain(error, app);
  }
  if (run_command.parsed()) return run(run_options, registry);
  if (list_command.parsed()) return list(selection, registry);
  if (workloads_command.parsed()) return workloads(workloads_options, registry);
  print_error(app.help());
  return kBadUsage;
}

}  // namespace
}  // namespace cli

int run_command_line(int argc, char** argv, const Registry& registry) {
  if (started_as_guardian(argc, argv)) {
    guard([&](const Descriptor& socket) { return runner::serve_requests(socket, registry); });
  }
  cli::prepare_standard_streams();
  try {
    return cli::dispatch(argc, argv, registry);
  } catch (const Mistake& mistake) {
    cli::print_error(render({.message = mistake.what(), .fix = mistake.fix()}));
    return cli::kBadUsage;
  } catch (const std::exception& error) {
    cli::print_error(render({.message = error.what()}));
    return cli::kFault;
  }
}

}  // namespace ikbench
