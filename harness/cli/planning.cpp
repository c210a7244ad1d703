#include "harness/cli/planning.h"

#include <fmt/format.h>

#include <regex>

#include "harness/cli/secrets.h"
#include "harness/cli/terminal.h"
#include "harness/core/mistake.h"
#include "harness/runner/discovery.h"
#include "harness/suite/suite.h"

namespace ikbench::cli {
namespace {

std::function<bool(const std::string&)> filter_for(const std::string& pattern) {
  try {
    return [regex = std::regex(pattern)](const std::string& id) {
      return std::regex_search(id, regex);
    };
  } catch (const std::regex_error&) {
    throw Mistake(fmt::format("--filter '{}' is not a regular expression", pattern),
                  "write it as in --filter 'h2d.*256MiB', and join several with |");
  }
}

}  // namespace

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
