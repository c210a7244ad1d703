#include "harness/app/fleet.h"
#include "harness/cli/outputs.h"
#include "harness/cli/shared_options.h"

namespace ikbench::cli {
namespace {

constexpr const char* kFleetExamples = R"(Examples:
  ikbench fleet --runs-dir /shared/runs        each node's latest run in a store
  ikbench fleet exports/*                      folders that --export wrote
  ikbench fleet --report nodes=bad.txt --report html=fleet.html

Each run needs --label node=NAME. The exit codes are those of `ikbench run`. It drains nothing.)";

}  // namespace

Command add_fleet(CLI::App& parser, const Invocation& invocation) {
  CLI::App& command = *parser.add_subcommand("fleet", "Judge the runs of many nodes together")
                           ->footer(kFleetExamples);
  auto options = add_store_options<app::FleetOptions>(command, invocation);
  add_option(command, "REF", options->references, "...",
             "Runs, exports or stores (default: the store)");
  add_option(command, "--suite", options->suite, "NAME",
             "Only this suite's runs, where there are several");
  add_option(command, "--since", options->since, "WHEN", "Only runs since then, as in 12h");
  add_repeatable(command, "--expect", options->expected, "NODES",
                 "These must each have a run, as in n1,n2");
  add_allow_missing(command, options->allowed_missing);
  const Reports reports = add_reports(command);
  add_allow_unproven(command, options->allow_unproven);
  return {&command, [=, &invocation] {
            return judge_and_report(*reports, {}, [&](app::Observer& observer) {
              return app::judge_fleet(*options, invocation.registry, observer);
            });
          }};
}

}  // namespace ikbench::cli
