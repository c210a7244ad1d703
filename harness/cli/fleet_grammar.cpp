#include "harness/cli/commands.h"
#include "harness/cli/grammar.h"
#include "harness/cli/shared_options.h"

namespace ikbench::cli {
namespace {

using Arguments = std::vector<std::string>;

constexpr const char* kFleetExamples = R"(Examples:
  ikbench fleet --runs-dir /shared/runs        each node's latest run in a store
  ikbench fleet exports/*                      folders that --export wrote
  ikbench fleet --report nodes=bad.txt --report html=fleet.html

Each run needs --label node=NAME. The exit codes are those of `ikbench run`. It drains nothing.)";

constexpr const char* kHistoryExamples = R"(Examples:
  ikbench history qualify --node n17
  ikbench history pcie --filter h2d --report html=history.html)";

Command add_fleet(CLI::App& app, const Arguments& arguments, const Registry& registry) {
  CLI::App& command =
      *app.add_subcommand("fleet", "Judge the runs of many nodes together")->footer(kFleetExamples);
  auto options = add_store_options<FleetOptions>(command, arguments);
  command.add_option("REF", options->references, "Runs, exports or stores (default: the store)")
      ->option_text("...");
  command.add_option("--suite", options->suite, "Only this suite's runs, where there are several")
      ->option_text("NAME");
  command.add_option("--since", options->since, "Only runs since then, as in 12h")
      ->option_text("WHEN");
  add_repeatable(command, "--expect", options->expected, "NODES",
                 "These must each have a run, as in n1,n2");
  add_allow_missing(command, options->allowed_missing);
  add_reports(command, options->reports);
  add_allow_unproven(command, options->allow_unproven);
  return {&command, [options, &registry] { return fleet(*options, registry); }};
}

Command add_history(CLI::App& app, const Arguments& arguments, const Registry& registry) {
  CLI::App& command =
      *app.add_subcommand("history", "Show a suite's figures over time, and where they stepped")
           ->footer(kHistoryExamples);
  auto options = add_store_options<HistoryOptions>(command, arguments);
  command.add_option("SUITE", options->suite, "Its name, or its file")
      ->required()
      ->option_text(" ");
  command.add_option("--node", options->node, "Only this node's runs")->option_text("NAME");
  add_repeatable(command, "--label", options->labels, "NAME=VALUE", "Only runs with this label");
  command.add_option("--filter", options->filter, "Only the cases whose ids hold a match")
      ->option_text("REGEX");
  add_repeatable(command, "--metric", options->metrics, "NAME",
                 "What to follow (default: each case's first metric, and those gated)");
  command.add_option("--since", options->since, "An age such as 90d, or a date in UTC")
      ->option_text("WHEN");
  command.add_option("--last", options->last, "At most so many runs of each node (default: 365)")
      ->check(CLI::Range(1, 10'000))
      ->option_text("N");
  command
      .add_option("--tolerance", options->tolerance, "The smallest step to tell of (default: 2%)")
      ->option_text("SHARE");
  add_repeatable(command, "--report", options->reports, "FORMAT=PATH",
                 "Write a report to a file, or to - for stdout: console, json or html");
  return {&command, [options, &registry] { return history(*options, registry); }};
}

}  // namespace

void add_slurm_options(CLI::App& run, SlurmOptions& options) {
  CLI::Option* slurm = run.add_flag("--slurm", options.is_on,
                                    "Run it on each node of a Slurm partition, for one verdict");
  for (const char* other : {"--resume", "--baseline", "--export"}) slurm->excludes(other);
  run.add_option("--nodelist", options.nodelist, "With --slurm: these nodes, as in n[1-64]")
      ->option_text("NODES");
  run.add_option("--partition", options.partition,
                 "With --slurm: this partition (default: Slurm's)")
      ->option_text("NAME");
  run.add_option("--reservation", options.reservation,
                 "With --slurm: run in this reservation, by default on all its nodes")
      ->option_text("NAME");
  run.add_flag("--power-up", options.power_up, "With --slurm: boot nodes that are powered down");
  add_repeatable(run, "--slurm-arg", options.arguments, "OPTION",
                 "For sbatch, as in --slurm-arg=--account=ops");
  run.add_option("--deadline", options.deadline,
                 "With --slurm: when to give up on a node (default: 1h)")
      ->option_text("TIME");
  add_allow_missing(run, options.allowed_missing);
  for (const char* name : {"--nodelist", "--partition", "--reservation", "--power-up",
                           "--slurm-arg", "--deadline", "--allow-missing"})
    run.get_option(name)->needs(slurm);
}

std::vector<Command> add_fleet_commands(CLI::App& app, const Arguments& arguments,
                                        const Registry& registry) {
  return {add_fleet(app, arguments, registry), add_history(app, arguments, registry)};
}

}  // namespace ikbench::cli
