#include <fmt/format.h>

#include <algorithm>

#include "harness/cli/commands.h"
#include "harness/cli/terminal.h"
#include "harness/core/json.h"
#include "harness/core/mistake.h"
#include "harness/core/text.h"
#include "harness/suite/parameter.h"
#include "harness/suite/schema.h"
#include "reporters/layout.h"

namespace ikbench::cli {
namespace {

using Row = std::vector<std::string>;

/// "integer, 1 to 64, or all".
std::string values_of(const ParameterSpec& spec) {
  std::string keywords = join(suite::keywords_of(spec), ", ");
  if (spec.type == ParameterType::Choice) return keywords;
  std::string text(name_of(spec.type));
  const auto spell = [&](double bound) {
    return spell_quantity(bound, suite::dimension_of(spec.type).value_or(kPlain));
  };
  if (spec.minimum) text += " from " + spell(*spec.minimum);
  if (spec.maximum) text += (spec.minimum ? " to " : " up to ") + spell(*spec.maximum);
  return keywords.empty() ? text : text + ", or " + keywords;
}

std::string default_of(const ParameterSpec& spec) {
  return spec.required ? "required" : spec.default_value.value_or("none");
}

std::string direction_of(const MetricSpec& spec) {
  return spec.better == Better::Neither ? "" : std::string(name_of(spec.better));
}

std::string describe_in_full(const Declaration& declaration) {
  using reporters::wrap;
  std::string text = wrap(
      "", 0,
      fmt::format("{} ({}): {}", declaration.name, name_of(declaration.mode), declaration.summary));
  text += "\nParameters\n";
  for (const ParameterSpec& spec : declaration.parameters) {
    text +=
        wrap("  " + spec.name + "  ", spec.name.size() + 4,
             fmt::format(
                 "{}; {}{}{}", values_of(spec), spec.required ? "" : "default ", default_of(spec),
                 spec.role == Role::Defining ? "" : fmt::format("; {}", name_of(spec.role))));
    text += wrap("", 6, spec.help);
  }
  text += "\nMetrics\n";
  for (const MetricSpec& spec : declaration.metrics) {
    text += fmt::format("  {}  {}, {}{}\n", spec.name, spec.unit, name_of(spec.kind),
                        direction_of(spec).empty() ? "" : "; " + direction_of(spec) + " is better");
    text += wrap("", 6, spec.help);
  }
  return text;
}

std::string markdown_row(const Row& cells) {
  std::string line = "|";
  for (const std::string& cell : cells) {
    line += ' ';
    for (const char c : cell) line += c == '|' ? "\\|" : std::string(1, c);
    line += " |";
  }
  return line + '\n';
}

std::string reference_page(const Registry& registry) {
  std::string page =
      "# Workloads\n\n"
      "This page is the output of `ikbench workloads --markdown`. [Suites](suites.md) explains "
      "the\n"
      "types, and [Gates](gates.md) the kinds of metric.\n";
  for (const auto& workload : registry.all()) {
    const Declaration& declaration = workload->declaration();
    page += fmt::format("\n## `{}`\n\n{}\n\nMode: {}.\n\n", declaration.name, declaration.summary,
                        name_of(declaration.mode));
    page += "| Parameter | Values | Default | Role | Meaning |\n|---|---|---|---|---|\n";
    for (const ParameterSpec& spec : declaration.parameters) {
      page += markdown_row({"`" + spec.name + "`", values_of(spec), default_of(spec),
                            std::string(name_of(spec.role)), spec.help});
    }
    page += "\n| Metric | Unit | Kind | Better | Meaning |\n|---|---|---|---|---|\n";
    for (const MetricSpec& spec : declaration.metrics) {
      page += markdown_row({"`" + spec.name + "`", spec.unit, std::string(name_of(spec.kind)),
                            direction_of(spec), spec.help});
    }
  }
  return page;
}

std::string overview(const Registry& registry) {
  std::string text;
  for (const auto& workload : registry.all()) {
    const Declaration& declaration = workload->declaration();
    std::vector<std::string> metrics;
    metrics.reserve(declaration.metrics.size());
    for (const MetricSpec& spec : declaration.metrics) metrics.push_back(spec.name);
    text += declaration.name + "\n" + reporters::wrap("", 2, declaration.summary) +
            reporters::tabulate({{"parameters:", join(declaration.parameter_names(), ", ")},
                                 {"metrics:", join(metrics, ", ")}},
                                2) +
            "\n";
  }
  return text + "`ikbench workloads NAME` explains each parameter and metric.\n";
}

}  // namespace

int workloads(const WorkloadsOptions& options, const Registry& registry) {
  if (options.schema) {
    print_output(indented_json(suite::suite_schema(registry)));
  } else if (options.markdown) {
    print_output(reference_page(registry));
  } else if (!options.name) {
    print_output(overview(registry));
  } else if (const Workload* workload = registry.find(*options.name)) {
    print_output(describe_in_full(workload->declaration()));
  } else {
    throw Mistake(fmt::format("there is no workload '{}'", *options.name),
                  suggest(*options.name, registry.names()));
  }
  return 0;
}

}  // namespace ikbench::cli
