#include "harness/app/compare.h"
#include "harness/cli/outputs.h"
#include "harness/cli/shared_options.h"

namespace ikbench::cli {
namespace {

constexpr const char* kCompareExamples = R"(Examples:
  ikbench compare release latest
  ikbench compare last:10 latest --metric bandwidth --tolerance 5%
  ikbench compare old.json new.json --noise 4%     JSON of Google Benchmark, hyperfine or pytest-benchmark

The exit codes are those of `ikbench run`.)";

}  // namespace

Command add_compare(CLI::App& parser, const Invocation& invocation) {
  CLI::App& command = *parser.add_subcommand("compare", "Judge a stored run against a baseline")
                           ->footer(kCompareExamples);
  auto options = add_store_options<app::CompareOptions>(command, invocation);
  add_option(command, "BASE", options->baseline, " ", "The baseline")->required();
  add_option(command, "NEW", options->candidate, " ", "The run to judge")->required();
  add_repeatable(command, "--metric", options->metrics, "NAME",
                 "What to gate (default: the run's regression gates, or each main metric)");
  add_option(command, "--tolerance", options->tolerance, "SHARE",
             "How much worse it may be (default: the gates', or 3%)");
  add_option(command, "--noise", options->noise, "SHARE",
             "How far two runs of the same code differ");
  const Reports reports = add_reports(command);
  add_allow_unproven(command, options->allow_unproven);
  return {&command, [=, &invocation] {
            return judge_and_report(*reports, {.suites = {options->baseline, options->candidate}},
                                    [&](app::Observer& observer) {
                                      return app::compare(*options, invocation.registry, observer);
                                    });
          }};
}

}  // namespace ikbench::cli
