#include <fmt/format.h>
#include "harness/base/json.h"
#include "harness/base/mistake.h"
#include "harness/base/text.h"
#include "harness/cli/shared_options.h"
#include "harness/cli/terminal.h"
#include "harness/suite/schema.h"
#include "reporters/workload_reference.h"

namespace ikbench::cli {
namespace {

constexpr const char* kWorkloadsExamples = R"(Examples:
  ikbench workloads
  ikbench workloads device_copy
  ikbench workloads --schema > suite.v1.json)";

struct WorkloadsOptions {
  std::optional<std::string> name;
  bool schema = false;
  bool markdown = false;
};

int print_workloads(const WorkloadsOptions& options, const Registry& registry) {
  if (options.schema) {
    print_output(indented_json(suite::suite_schema(registry)));
  } else if (options.markdown) {
    print_output(reporters::workloads_page(registry));
  } else if (!options.name) {
    print_output(reporters::workloads_overview(registry));
  } else if (const Workload* workload = registry.find(*options.name)) {
    print_output(reporters::describe_workload(workload->declaration()));
  } else {
    throw Mistake(fmt::format("there is no workload '{}'", *options.name),
                  suggest(*options.name, registry.names()));
  }
  return 0;
}

}  // namespace

Command add_workloads(CLI::App& parser, const Invocation& invocation) {
  CLI::App& command =
      *parser.add_subcommand("workloads", "Describe the workloads, their parameters and metrics")
           ->footer(kWorkloadsExamples);
  auto options = std::make_shared<WorkloadsOptions>();
  auto* name = add_option(command, "NAME", options->name, " ", "One workload, in full");
  auto* schema = command.add_flag("--schema", options->schema, "Print the JSON Schema of suites")
                     ->excludes(name);
  command.add_flag("--markdown", options->markdown, "Print the reference page")
      ->excludes(name)
      ->excludes(schema);
  return {&command, [=, &invocation] { return print_workloads(*options, invocation.registry); }};
}

}  // namespace ikbench::cli
