#include "harness/cli/planning.h"

#include "harness/cli/option_values.h"
#include "harness/cli/secrets.h"
#include "harness/cli/terminal.h"
#include "harness/runner/discovery.h"
#include "harness/suite/suite.h"

namespace ikbench::cli {
std::optional<Plan> plan_for(const Selection& selection, const Registry& registry) {
  suite::Request request{
      selection.suites, selection.configs, selection.assignments, {}, selection.tags};
  if (selection.filter) request.filter = filter_for(*selection.filter);
  suite::Planned planned = suite::make_plan(request, registry, runner::discover);
  for (const Diagnostic& diagnostic : planned.diagnostics) print_error(render(diagnostic));
  if (planned.plan && planned.plan->cases.empty()) {
    print_error(render({.is_error = false,
                        .message = "no case is selected",
                        .fix = "`ikbench list` without --filter and --tag shows every case"}));
  }
  if (planned.plan) redact_ids(*planned.plan, redactor_for(*planned.plan, registry));
  return std::move(planned.plan);
}

}  // namespace ikbench::cli
