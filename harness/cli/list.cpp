#include "harness/app/planning.h"
#include "harness/cli/console_observer.h"
#include "harness/cli/shared_options.h"

namespace ikbench::cli {
namespace {

constexpr const char* kListExamples = R"(Examples:
  ikbench list pcie
  ikbench list memory --filter op:copy)";

int print_cases(const app::Selection& selection, const Registry& registry) {
  ConsoleObserver observer;
  const Plan plan = app::plan_for(selection, registry, observer);
  std::string ids;
  std::string last_reason;
  for (const PlannedCase& planned : plan.cases) {
    ids.append(planned.id).append(1, '\n');
    if (planned.status == Status::Ok || planned.reason == last_reason) continue;
    last_reason = planned.reason;
    observer.warn(planned.id + " cannot run here: " + planned.reason);
  }
  print_output(ids);
  return 0;
}

}  // namespace

Command add_list(CLI::App& parser, const Invocation& invocation) {
  CLI::App& command =
      *parser.add_subcommand("list", "Validate suites and print their case ids; measures nothing")
           ->footer(kListExamples);
  auto selection = std::make_shared<app::Selection>();
  add_selection(command, *selection);
  return {&command, [=, &invocation] { return print_cases(*selection, invocation.registry); }};
}

}  // namespace ikbench::cli
