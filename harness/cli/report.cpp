#include "harness/app/report.h"
#include "harness/cli/outputs.h"
#include "harness/cli/shared_options.h"

namespace ikbench::cli {
namespace {

constexpr const char* kReportExamples = R"(Examples:
  ikbench report
  ikbench report 3fa9c1 --report markdown=-

A REF is a run's id or its first 6 digits, `latest`, a baseline's name, or a path.
The exit code is the run's.)";

}  // namespace

Command add_report(CLI::App& parser, const Invocation& invocation) {
  CLI::App& command =
      *parser.add_subcommand("report", "Report a stored run again")->footer(kReportExamples);
  auto options = add_store_options<app::ReportOptions>(command, invocation);
  add_option(command, "REF", options->run, " ", "The run (default: latest)");
  const Reports reports = add_reports(command);
  return {&command, [=, &invocation] {
            return judge_and_report(*reports, {}, [&](app::Observer& observer) {
              return app::report(*options, invocation.registry, observer);
            });
          }};
}

}  // namespace ikbench::cli
